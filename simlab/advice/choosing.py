"""Simulate the schemes that suit some generators, and recommend one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from simlab.advice import wording
from simlab.advice.candidates import Shortlist, candidates
from simlab.advice.miss import Miss
from simlab.advice.ranking import Ranking, rank
from simlab.advice.running import Running, is_slow
from simlab.advice.writing import Origin, write_advice
from simlab.core.data import Data
from simlab.core.errors import InputError, whole
from simlab.estimators import CorrectedT, Estimator, NaiveInterval
from simlab.generators.base import Generator
from simlab.learners import Learner
from simlab.learners.tasks import Demand
from simlab.losses import Loss
from simlab.own_data.problem import tuned_alike
from simlab.running.replay import offer_replay
from simlab.study import Study

_LOO_ROWS = 500  # beyond this, leave-one-out is tried only where it is free
_SLOW_LOO_FITS = 100  # as many as the bootstrap's
_INTERVALS = dict.fromkeys(["holdout", "5-fold", "10-fold", "loo"], NaiveInterval) | {
    "5x10-fold": CorrectedT
}  # those that usually go with each


@dataclass(frozen=True, repr=False)
class Advice:
    """A recommendation, which prints as a few sentences and a table, and the study behind it."""

    study: Study
    results: xr.Dataset
    ranking: Ranking
    candidates: Shortlist
    origin: Origin  # what the generators were built from
    checks: pd.DataFrame | None = None  # of a table's look-alikes; see `checked`
    miss: Miss | None = None  # for a table whose RMSE cannot be predicted

    @property
    def best(self) -> str:
        """The label of the recommended scheme."""
        return self.ranking.best

    @property
    def estimator(self) -> Estimator:
        """The recommended scheme, ready for `sl.estimate`."""
        return self.candidates.ranked[self.best].estimator

    @property
    def rmse(self) -> float:
        """Its RMSE for the true error in the simulation: no forecast if there is a `miss`."""
        return float(self.ranking.table["rmse"][self.best])

    def write(self, out: str | Path) -> list[Path]:
        """Write the report and a study file to edit, and give their paths."""
        paragraphs = [self._sentences(), " ".join(self._lines())]
        shown = self._table()
        return write_advice(Path(out), self.study, self.results, shown, self.origin, paragraphs)

    def folders(self, out: str | Path) -> dict[Path, "Advice"]:
        """Where `write` puts each piece of advice, as for `Several`."""
        return {Path(out): self}

    def _sentences(self) -> str:
        said = wording.sentences(self.study, self.ranking, self.candidates, self.miss)
        if self.checks is not None:
            said += f" {wording.of_checks(self.checks)}"
        return f"{said} {self.origin.assumed}".strip()

    def _lines(self) -> list[str]:
        return wording.lines(self.study, self.ranking, self.candidates)

    def _table(self) -> pd.DataFrame:
        """Only what holds for the user's data too."""
        relative = ["rmse_ratio", "rmse_ratio_mcse"]
        if self.miss is None:
            return self.ranking.table.drop(columns=relative)
        return self.ranking.table[[*relative, "fits"]]

    def _repr_html_(self) -> str:
        return wording.in_notebook(self._sentences(), self._lines(), self._table())

    def __repr__(self) -> str:
        return wording.in_terminal(self._sentences(), self._lines(), self._table())


def choose(
    generators: Mapping[str, Generator],
    n: int,
    learner: Learner,
    loss: Loss,
    replicates: int | None,
    running: Running,
    origin: Origin,
) -> Advice:
    first = next(iter(generators.values()))
    for_loss = first.for_task(Demand([loss], [learner]))
    example = for_loss.draw(np.random.default_rng(0), 1, n)
    suitable = candidates(example, loss)
    learner = tuned_alike(learner, example)
    schemes = {label: each.estimator for label, each in suitable.ranked.items()}
    if _loo_is_dear(example, learner):
        schemes.pop("loo", None)
    estimators = _possible(schemes, first, n, learner, loss)
    if replicates is None:
        replicates = 50 if is_slow(learner) else 250
    replicates = whole("replicates", replicates, 10)
    study = Study(generators, n, learner, estimators, replicates, running.seed, loss)
    results = running.run(study, "Simulating")
    offer_replay(results, None)
    return Advice(study, results, rank(results), suitable, origin)


def _loo_is_dear(data: Data, learner: Learner) -> bool:
    if is_slow(learner):
        return (data.n if data.groups is None else len(np.unique(data.groups))) > _SLOW_LOO_FITS
    return data.n > _LOO_ROWS and not learner.traits.deletes


def _possible(
    schemes: dict[str, Estimator], generator: Generator, n: int, learner: Learner, loss: Loss
) -> dict[str, Estimator]:
    estimators = {}
    refusals = []
    for label, scheme in schemes.items():
        if loss.pointwise and label in _INTERVALS:
            scheme = _INTERVALS[label](scheme)
        try:
            Study(generator, n, learner, scheme, 1, loss=loss)
            estimators[label] = scheme
        except InputError as refusal:  # such as k neighbours in a hold-out of fewer rows
            refusals.append(refusal)
    if not estimators:
        raise refusals[0]
    return estimators
