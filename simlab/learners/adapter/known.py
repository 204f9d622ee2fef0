"""What is known of some of scikit-learn's own classes. A subclass may predict otherwise."""

from typing import Any, NamedTuple


class Known(NamedTuple):
    linear: bool = False  # it predicts by `coef_` and `intercept_`
    logits: bool = False  # and its scores are log odds
    tree: bool = False  # it is a lone decision tree


def known_of(model: Any) -> Known:
    from sklearn import linear_model as lm
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.svm import LinearSVC, LinearSVR
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    logits = {lm.LogisticRegression, lm.LogisticRegressionCV, LinearDiscriminantAnalysis}
    penalised = {lm.Ridge, lm.RidgeCV, lm.Lasso, lm.LassoCV, lm.ElasticNet, lm.ElasticNetCV}
    others = {lm.LinearRegression, lm.HuberRegressor, lm.QuantileRegressor, lm.RidgeClassifier}
    return Known(
        linear=type(model) in logits | penalised | others | {LinearSVR, LinearSVC},
        logits=type(model) in logits,
        tree=type(model) in (DecisionTreeClassifier, DecisionTreeRegressor),
    )
