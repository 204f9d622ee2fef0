"""Fitting a foreign model to each training set, on the user's own labels."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.core.status import Status
from simlab.learners.adapter.inner_splits import guide_splitters
from simlab.learners.adapter.randomness import borrowed_global_state, seed_globally
from simlab.learners.adapter.responses import Fit
from simlab.learners.adapter.training_rows import TrainingRows
from simlab.learners.base import Models, Prepared, all_ok
from simlab.learners.linear.models import ABSENT, LinearModels
from simlab.schemes import Plan

if TYPE_CHECKING:
    from simlab.learners.adapter.learner import Adapter


class Refits(Prepared):
    """Fits one training set at a time."""

    def __init__(self, data: Data, learner: "Adapter") -> None:
        super().__init__(data)
        self.learner = learner
        self.labels = data.class_labels
        self.refuses_labels: dict[tuple[int, int], bool] = {}  # by replicate and path value
        # A lone tree spends half of its time checking its input, and offers to skip that.
        self.unchecked = (
            learner.known.tree
            and all(model.criterion != "poisson" for model in learner.variants)
            and not np.isnan(data.X).any()
        )
        self.options: dict[str, Any] = {"check_input": False} if self.unchecked else {}

    def fit(self, plan: Plan) -> Models:
        with borrowed_global_state():
            return _Fitted(self, plan)

    def seed(self, r: int) -> int:
        return 0 if self.data.seeds is None else int(self.data.seeds[r])

    def inputs(self, X: Array, training: Array | None) -> Any:
        """What the model takes for these rows. It is a copy, since a model may write to it."""
        if self.learner.inputs:
            return self.learner.inputs(X, training)
        return X.astype("f4" if self.unchecked else float)

    def one(self, blank: Any, r: int, v: int, rows: Array) -> Fit:
        """Fit these rows on their labels, or on codes if the model takes no such labels at all."""
        y = self.data.y[r, rows]
        if self.data.classes and y.min() == y.max():
            return Fit(None, y[:1], self.labels)
        try:
            return self._fit(blank, r, rows, y, self.labels)
        except Exception:
            if not self.data.labels or not self._refuses_labels(blank, r, v):
                raise
        return self._fit(blank, r, rows, y, np.arange(self.data.classes))

    def _refuses_labels(self, blank: Any, r: int, v: int) -> bool:
        """Whether it fails on labels, but not on codes, even with every class at hand."""
        if (r, v) not in self.refuses_labels:
            rows = np.arange(self.data.n)
            codes = np.arange(self.data.classes)
            y = self.data.y[r] if len(set(self.data.y[r])) == len(codes) else rows % len(codes)
            fails = (self._fails(blank, r, rows, y, labels) for labels in (self.labels, codes))
            self.refuses_labels[r, v] = next(fails) and not next(fails)
        return self.refuses_labels[r, v]

    def _fails(self, blank: Any, r: int, rows: Array, y: Array, labels: Array) -> bool:
        try:
            self._fit(blank, r, rows, y, labels)
        except Exception:
            return True
        return False

    def _fit(self, blank: Any, r: int, rows: Array, y: Array, labels: Array) -> Fit:
        data = self.data
        model = copy.deepcopy(blank)
        options = self.options
        X = data.X[r, rows]
        groups = None if data.groups is None else data.groups[r, rows]
        if self.learner.splits:
            guide_splitters(model, TrainingRows(rows, y, groups, data.classes > 0), self.seed(r))
        elif groups is not None and self.learner.takes_groups:
            options = {"groups": groups}
        present = np.unique(y) if data.classes else np.empty(0, int)
        seed_globally(self.seed(r), b"fit")
        model.fit(self.inputs(X, X), labels[y] if data.classes else y.copy(), **options)
        return Fit(model, present, labels, X if self.learner.inputs else None)


class _Fitted(Models):
    def __init__(self, refits: Refits, plan: Plan) -> None:
        from sklearn import config_context

        points = refits.learner.points
        super().__init__(refits.data, all_ok(plan, len(points)))
        self.refits = refits
        self.learner = refits.learner
        self.fitted: dict[tuple[int, ...], Fit] = {}
        validated = set()
        for r, counts in enumerate(plan.counts().astype(int)):
            blanks = [self.learner.fresh(point, refits.seed(r)) for point in points]
            for s, v in np.ndindex(self.status.shape[1:]):
                # Rows are repeated: many models treat sample weights as something else.
                rows = np.arange(plan.n).repeat(counts[s])
                with (
                    self._recorded((r, s, v)),
                    config_context(skip_parameter_validation=v in validated),
                ):
                    self.fitted[r, s, v] = fit = refits.one(blanks[v], r, v, rows)
                    if fit.model is not None:
                        validated.add(v)

    @contextmanager
    def _recorded(self, at: tuple[int, ...]) -> Iterator[None]:
        """Turn a model's errors and convergence warnings into its status."""
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            try:
                yield
            except Exception as error:
                self.status[at] = Status.FAILED
                self.reasons.setdefault(at[0], f"{type(error).__name__}: {error}")
        if any(issubclass(each.category, ConvergenceWarning) for each in caught):
            self.status[at] = max(self.status[at], Status.NOT_CONVERGED)

    def predict(self, X: Array) -> Array:
        predictions = np.full((*self.status.shape, X.shape[2], self.data.width), np.nan)
        with borrowed_global_state():
            for at, fit in self.fitted.items():
                rows = X[at[0], at[1] % X.shape[1]]
                # Random guesses at other rows are other guesses.
                seed_globally(self.refits.seed(at[0]), rows[:1].tobytes())
                with self._recorded(at):
                    self._predict(fit, rows, predictions[at])
        return predictions

    def _predict(self, fit: Fit, X: Array, out: Array) -> None:
        probabilities = self.learner.traits.probabilities and not self.data.margins
        if fit.model is None:
            out[:, 0] = fit.present[0]
        else:
            predicted = fit.model.predict(self.refits.inputs(X, fit.X), **self.refits.options)
            out[:, 0] = fit.encode(predicted, len(out))
        if not self.data.scores:
            return
        out[:, 1:] = 0 if probabilities else ABSENT
        if fit.model is None:
            out[:, 1 + fit.present] = -ABSENT if self.data.margins else 1
        else:
            out[:, 1 + fit.columns] = self._scores(fit, self.refits.inputs(X, fit.X), probabilities)

    def _scores(self, fit: Fit, rows: Any, probabilities: bool) -> Array:
        if not probabilities:
            return fit.margins(rows)
        # For two classes, predict_proba rounds a small probability to 0 where the logit does not.
        if self.learner.known.logits and len(fit.present) == 2:
            return special.expit(fit.margins(rows))
        return fit.model.predict_proba(rows)

    def linear(self) -> LinearModels | None:
        if not self.learner.known.linear:
            return None
        k = self.data.classes if self.data.classes > 2 else 1
        coef = np.zeros((*self.status.shape, k, self.data.p))
        intercept = np.full((*self.status.shape, k), ABSENT if self.data.classes else np.nan)
        for at, fit in self.fitted.items():
            if fit.model is None:
                certain = -ABSENT if k > 1 or fit.present[0] else ABSENT
                intercept[at][fit.present if k > 1 else 0] = certain
                continue
            rows = fit.columns if k > 1 else [0]
            if len(rows) == 2:  # a two-class model scores its second class only
                intercept[at][rows[0]] = 0
                rows = rows[1:]
            sign = -1 if self.data.classes == 2 and fit.columns[0] == 1 else 1
            coef[at][rows] = sign * fit.model.coef_
            intercept[at][rows] = sign * fit.model.intercept_
        return LinearModels(self.data, self.status, coef, intercept, self.learner.known.logits)
