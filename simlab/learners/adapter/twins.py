"""Foreign models that fit the same rule as a native learner, whose theory then holds for them."""

from collections.abc import Sequence
from typing import Any

from simlab.learners.base import Learner
from simlab.learners.linear.least_squares import LeastSquares
from simlab.learners.linear.polynomial import Polynomial


def native_twins(model: Any, before: Sequence[Any] = ()) -> list[Learner]:
    """For scikit-learn's least squares, alone or after scalers and polynomial features.

    A grid search has those of its candidates. `before` holds the steps that precede the model.
    """
    from sklearn.base import clone
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import GridSearchCV, ParameterGrid
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

    if isinstance(model, Pipeline):
        *steps, last = (step for _, step in model.steps)
        return native_twins(last, [*before, *steps])
    if isinstance(model, GridSearchCV):
        try:
            points = (clone(point, safe=False) for point in ParameterGrid(model.param_grid))
            candidates = [clone(model.estimator).set_params(**point) for point in points]
        except (TypeError, ValueError):  # its fits will report a bad grid
            return []
        return [twin for each in candidates for twin in native_twins(each, before)]
    if not isinstance(model, LinearRegression) or model.positive:
        return []
    match [step for step in before if not isinstance(step, StandardScaler | MinMaxScaler)]:
        case []:
            return [LeastSquares(model.fit_intercept)]
        case [PolynomialFeatures(degree=int(degree), interaction_only=False)]:
            return [Polynomial(degree)]
    return []
