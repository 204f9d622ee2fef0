"""Laws for a planned study, from the few figures that a planner can give."""

import math
from dataclasses import dataclass

import numpy as np

from simlab.core.component import Component
from simlab.core.data import Task
from simlab.core.errors import InputError, number, whole
from simlab.generators import Autoregression, Clustered, GaussianClasses, Linear, Logistic
from simlab.generators.base import Generator


@dataclass(frozen=True)
class Assumptions(Component):
    """What is expected of data that are not yet collected; see `advise`."""

    p: int
    r2: float | None = None
    auc: float | None = None
    prevalence: float | None = None
    group_size: int | None = None
    icc: float | None = None
    autocorrelation: float | None = None

    def __post_init__(self) -> None:
        self.set_fields(p=whole("p, the number of inputs,", self.p))
        if (self.r2 is None) == (self.auc is None):
            raise InputError("Give one of r2 (--r2), for a number, and auc (--auc), for classes.")
        if (self.auc is None) != (self.prevalence is None):
            raise InputError("auc and prevalence (--auc, --prevalence) go together. Give both.")
        if (self.group_size is None) != (self.icc is None):
            raise InputError("group_size and icc (--group-size, --icc) go together. Give both.")
        if self.r2 is not None:
            self.set_fields(r2=number("r2", self.r2, 0, 1, "[)"))
        else:
            self.set_fields(auc=number("auc", self.auc, 0.5, 1, "[)"))
            self.set_fields(prevalence=number("prevalence", self.prevalence, 0, 1))
        if self.icc is not None:
            self.set_fields(icc=number("icc", self.icc, 0, 1, "[)"))
            self.set_fields(group_size=whole("group_size", self.group_size))
        if self.autocorrelation is not None:
            self._check_series()

    def _check_series(self) -> None:
        phi = number("autocorrelation", self.autocorrelation, -1, 1)
        if self.r2 is None or self.icc is not None:
            raise InputError(
                "A planned series is of numbers, and has no groups. Give r2 with autocorrelation, "
                "and drop auc, prevalence, group_size and icc."
            )
        if self.r2 < phi**2 - 1e-9 or (self.p == 1 and self.r2 > phi**2 + 1e-9):
            raise InputError(
                f"The last value, which is the first of the p inputs, explains {phi**2:.6g} of the "
                f"variance, but r2 is {self.r2:g}. Give that r2 for p=1, and no less for more."
            )

    @property
    def task(self) -> Task:
        return "regression" if self.auc is None else "classification"

    @property
    def fewest_rows(self) -> int:
        """Below this there is no study to speak of: ten groups, and five rows of each class."""
        rarer = 0.5 if self.prevalence is None else min(self.prevalence, 1 - self.prevalence)
        return max(20, 10 * (self.group_size or 1), math.ceil(5 / rarer))

    def law(self) -> Generator:
        """Independent normal inputs, of which the j-th matters in proportion to 1/j."""
        if self.r2 is not None:
            return self._numbers(self.r2)
        icc = self.icc or 0
        group_sd = np.pi * np.sqrt(icc / (1 - icc) / 3)  # the logistic's variance is pi^2 / 3
        beta = _slopes(self.p, 1)
        row = Logistic(self.p, beta, noise=group_sd, auc=self.auc, prevalence=self.prevalence)
        if self.group_size is None:
            return row
        return Clustered(
            self.p,
            row.slopes,
            size=self.group_size,
            group_sd=group_sd,
            input_share=icc,
            classes="row",
            intercept=row.offset,
        )

    def _numbers(self, r2: float) -> Generator:
        """y has variance 1."""
        noise = math.sqrt(1 - r2)
        if (phi := self.autocorrelation) is not None:
            return Autoregression(phi, noise, beta=_slopes(self.p - 1, max(r2 - phi**2, 0)))
        if self.group_size is None or self.icc is None:
            return Linear(self.p, _slopes(self.p, r2), noise)
        own = noise * math.sqrt(1 - self.icc)
        shared = noise * math.sqrt(self.icc)
        return Clustered(self.p, _slopes(self.p, r2), own, self.group_size, shared, self.icc)

    def generators(self) -> dict[str, Generator]:
        """The law and, for independent classes, the other usual reading of an AUC."""
        if self.auc is None or self.icc is not None:
            return {"planned": self.law()}
        normal = GaussianClasses(self.p, auc=self.auc, prevalence=self.prevalence)
        return {"logistic": self.law(), "normal classes": normal}

    def counted(self, n: int) -> str:
        """So many rows, in the planner's units too."""
        units = []
        if self.group_size is not None:
            units.append(f"{math.ceil(n / self.group_size):,} groups")
        if self.prevalence is not None:
            units.append(f"{round(n * self.prevalence):,} events")
        return f"{n:,} rows ({', '.join(units)})" if units else f"{n:,} rows"

    def sentence(self) -> str:
        inputs = f"{self.p} normal input{'s' if self.p > 1 else ''}"
        if self.r2 is None:
            said = f"a prevalence of {self.prevalence:g}, and {inputs} whose best possible AUC is"
            said += f" {self.auc:g}, by a linear rule"
        else:
            said = f"an outcome of variance 1, and {inputs} whose best possible"
            said += f" R\N{SUPERSCRIPT TWO} is {self.r2:g}, by a linear rule"
        if self.icc is not None:
            said += f"; groups of {self.group_size} with an intraclass correlation of {self.icc:g}"
        if self.autocorrelation is not None:
            said += "; the first input is the last value, with a correlation of "
            said += f"{self.autocorrelation:g}"
        return f"Assumed: {said}."


def _slopes(p: int, variance: float) -> tuple[float, ...]:
    weights = 1 / np.arange(1, p + 1)
    return tuple(float(each) for each in math.sqrt(variance) * weights / np.linalg.norm(weights))
