"""Do the look-alikes reproduce the table's own cross-validated error?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from simlab.advice.candidates import candidates
from simlab.advice.running import Running, is_slow, title
from simlab.core.data import Data
from simlab.core.errors import InputError
from simlab.generators.base import Generator
from simlab.learners import Learner
from simlab.losses import Loss
from simlab.own_data.estimation import estimates_on
from simlab.own_data.problem import tuned_alike
from simlab.report.rounding import plain
from simlab.study import Study

_TAILS = 0.05  # the share of a look-alike's datasets that would fail it, over all the checks
_FEWEST_TEST_POINTS = 100  # the truth is not used


class UnlikeTable(InputError):
    """No look-alike reproduces the table, so there is no advice."""


def checked(
    generators: Mapping[str, Generator], data: Data, learner: Learner, loss: Loss, running: Running
) -> pd.DataFrame:
    """For each generator and check: the table's `own` estimate, the `lower` and `upper` ends of
    the central range of the same estimate on that generator's datasets, and whether it `fits`."""
    checks = candidates(data, loss).checks
    learner = tuned_alike(learner, data)
    own = estimates_on(data, learner, checks, loss, running.seed)
    if np.isnan(own).any():
        raise InputError(
            f"{learner} has no cross-validated {title(loss)} on the table itself, so no look-alike "
            "can be checked. Run estimate to see why, or try another learner or loss."
        )
    replicates = 40 if is_slow(learner) else 100
    seed = running.seed
    study = Study(
        generators, data.n, learner, checks, replicates, seed, loss, test_points=_FEWEST_TEST_POINTS
    )
    simulated = running.run(study, "Checking the look-alikes").estimate.isel(n=0, learner=0, loss=0)
    estimates = simulated.to_series().groupby(["generator", "estimator"], sort=False)
    tail = _TAILS / 2 / len(checks)
    found = pd.DataFrame({"lower": estimates.quantile(tail), "upper": estimates.quantile(1 - tail)})
    found.insert(
        0, "own", found.index.get_level_values("estimator").map(dict(zip(checks, own, strict=True)))
    )
    return found.assign(fits=found.own.between(found.lower, found.upper))


def passed(checks: pd.DataFrame) -> "pd.Series[bool]":
    """For each generator, whether it fits in every check."""
    return checks.fits.groupby("generator", sort=False).all()


def own_values(checks: pd.DataFrame) -> str:
    own = checks.own.groupby("estimator", sort=False).first()
    return "; ".join(f"{label}: {plain(value, 2)}" for label, value in own.items())


def fitting(checks: pd.DataFrame, data: Data, loss: Loss) -> list[str]:
    """The generators that pass, of which there must be one."""
    if (fits := passed(checks)).any():
        return list(fits.index[fits])
    cause = (
        "If rows repeat a subject or follow each other in time, say so with groups= (--groups) or "
        "times= (--time). Otherwise the table has structure or outliers that they lack."
    )
    if data.groups is not None or data.times is not None:
        cause = "The table has structure that they lack, such as outliers, a trend or seasons."
    raise UnlikeTable(
        f"No advice: none of the {len(fits)} look-alikes reproduces the table's own "
        f"cross-validated {title(loss)} ({own_values(checks)}), so what holds for them need not "
        f"hold for it. {cause} Use estimate, which needs no look-alikes."
    )
