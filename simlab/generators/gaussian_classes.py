"""Normal classes with a shared identity covariance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import linalg, special

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number, whole
from simlab.core.risk import Risk
from simlab.generators.components import Components, NormalClasses
from simlab.generators.law import Responses
from simlab.generators.settings import shares
from simlab.learners.base import as_path, is_path
from simlab.losses import Loss


@dataclass(frozen=True)
class GaussianClasses(NormalClasses):
    """Normal classes with independent unit-variance inputs, whose means are `separation` apart.

    - `prevalence`: the probability of class 1, or a list of every class's; equal by default.
    - `auc`: instead of `separation`, the AUC of the best rule for two classes.
    - `classes`: their number. The means are the corners of a regular simplex centred at 0.
    - `informative`: how many of the first inputs share the signal equally; by default all.
      With C classes they take turns in carrying the simplex's C - 1 directions.
    - `fixed_counts`: give each dataset n x prevalence rows of each class, rounded by largest
      remainder, in random order. New points still have independent labels.
    """

    p: int
    separation: float = 1.0
    prevalence: float | Sequence[float] | None = None
    classes: int = 2
    informative: int | None = None
    fixed_counts: bool = False
    auc: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        name = "GaussianClasses'"
        self.set_fields(
            p=whole(f"{name} p", self.p),
            separation=number(f"{name} separation", self.separation, 0, ends="[)"),
            classes=whole(f"{name} classes", self.classes, 2),
        )
        if self.auc is not None:
            self.set_fields(auc=number(f"{name} auc", self.auc, 0.5, 1, ends="[)"))
            if self.separation != 1 or self.classes != 2:
                raise InputError(
                    f"{self} has auc, which sets the separation of two classes. Drop auc, or "
                    "drop separation and classes."
                )
        if self.informative is not None:
            self.set_fields(informative=whole(f"{name} informative", self.informative))
        if not self.classes - 1 <= (carriers := self.informative or self.p) <= self.p:
            raise InputError(
                f"GaussianClasses has {carriers} informative inputs, but {self.classes} classes "
                f"need at least {self.classes - 1}, and there are p={self.p} in all. Raise p, or "
                "change informative."
            )
        if self.prevalence is None:
            return
        if is_path(self.prevalence) or self.classes > 2:
            name = f"{name} prevalence (classes={self.classes})"
            self.set_fields(prevalence=shares(name, self.prevalence, self.classes))
        else:
            self.set_fields(prevalence=number(f"{name} prevalence", self.prevalence, 0, 1))

    @property
    def distance(self) -> float:
        """Between two classes' means."""
        return self.separation if self.auc is None else float(np.sqrt(2) * special.ndtri(self.auc))

    @cached_property
    def components(self) -> Components:
        count = self.classes
        carriers = self.informative or self.p
        # Helmert's contrasts are orthonormal, so their columns are sqrt(2) apart.
        corners = -linalg.helmert(count).T
        turn = np.arange(carriers) % (count - 1)
        means = np.zeros((count, self.p))
        means[:, :carriers] = (
            corners[:, turn] * self.distance / np.sqrt(2 * np.bincount(turn)[turn])
        )
        given = as_path(self.prevalence or [1 / count] * count)
        weights = np.array(given if len(given) > 1 else [1 - given[0], given[0]])
        return Components(means, np.ones((count, 1)), weights, np.arange(count))

    @property
    def has_signal(self) -> bool:
        return self.distance > 0

    def responses(self) -> Responses | None:
        return None if self.fixed_counts else self

    def counts(self, n: int) -> Array:
        """The rows of each class under `fixed_counts`; a tie goes to the lower class."""
        due = n * self.prior
        counts = np.floor(due + 1e-9).astype(int)
        counts[np.argsort((counts - due).round(9), kind="stable")[: n - counts.sum()]] += 1
        return counts

    def check(self, n: int) -> None:
        if self.fixed_counts and not self.counts(n).all():
            raise InputError(
                f"{self} would have class counts {self.counts(n).tolist()} at n={n}, but every "
                "class needs a row. Raise n or the smallest prevalence."
            )

    def draw(self, rng: np.random.Generator, replicates: int, n: int) -> Data:
        if not self.fixed_counts:
            return super().draw(rng, replicates, n)
        labels = np.arange(self.classes).repeat(self.counts(n))
        return self.rows(rng, rng.permuted(np.tile(labels, (replicates, 1)), axis=1))

    def probabilities(self, X: Array) -> Array:
        """The means have equal norms, so the quadratic terms cancel."""
        logits = X @ self.components.means.T + np.log(self.prior)
        return special.softmax(logits, axis=-1)

    def true_logit(self) -> tuple[Array, float] | None:
        if self.classes > 2:
            return None
        first, second = self.components.means
        return second - first, float(np.log(self.prior[1] / self.prior[0]))

    def bayes_risk(self, loss: Loss) -> Risk | None:
        if self.p >= self.classes:  # only the span of the means matters
            return replace(self, p=self.classes - 1, informative=None).bayes_risk(loss)
        if self.classes == 3 and loss.traits.error_rate:
            parts = self.components
            confusion = parts.three_class_confusion(parts.means, np.log(self.prior))
            return Risk.exact(confusion.sum(where=~np.eye(3, dtype=bool)))
        return super().bayes_risk(loss)
