"""`Study.replay`: one replicate's data, splits and fits, exactly as a run has them."""

import json
import logging
import shlex
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, unknown, whole
from simlab.core.layout import SCENARIO
from simlab.core.status import Status
from simlab.engine.design import Design
from simlab.engine.evaluate import Evaluation
from simlab.engine.scenario import Scenario
from simlab.engine.simulate import Job, simulate
from simlab.estimators import Fits, Need, PairedFits
from simlab.learners import Learner
from simlab.running.fitted import FittedModel
from simlab.schemes import Plan
from simlab.store.atomic import writing
from simlab.store.cube import Cube

_log = logging.getLogger("simlab")
HINTS = logging.getLogger("simlab.replay")  # says what to type after a failure


@dataclass(frozen=True, repr=False)
class Replay:
    """One replicate. `learner`, `estimator` and `loss` are labels, optional if there is one."""

    design: Design
    generator: str
    n: int
    replicate: int

    @cached_property
    def _job(self) -> Job:
        design = self.design
        only = range(self.replicate, self.replicate + 1)
        generator = design.generators[self.generator]
        return Job(generator, self.n, design.seed, design.test_points, design.methods, only)

    @cached_property
    def _drawn(self) -> tuple[Data, dict[str, Plan]]:
        job = self._job
        scenario = Scenario(job.generator, job.n, job.seed, job.test_points)
        data = scenario.data(job.replicates)
        return data, scenario.lone_plans(job.methods.schemes, job.replicates, data)

    @property
    def X(self) -> Array:
        """(n, p)."""
        return np.array(self._drawn[0].X[0])

    @property
    def y(self) -> Array:
        """(n,): responses, or class codes from 0."""
        return np.array(self._drawn[0].y[0])

    @property
    def groups(self) -> Array | None:
        """(n,), if the generator gives them."""
        return _first(self._drawn[0].groups)

    @property
    def times(self) -> Array | None:
        """(n,), if the generator gives them."""
        return _first(self._drawn[0].times)

    @property
    def sites(self) -> Array | None:
        """(n, d), if the generator gives them."""
        return _first(self._drawn[0].sites)

    @cached_property
    def results(self) -> xr.Dataset:
        """This replicate's part of the study's results, over `learner, loss, estimator`."""
        generators = {self.generator: self._job.generator}
        cube = Cube(self.design.changed(generators=generators, n=(self.n,), replicates=1))
        cube.insert((0, 0), 0, simulate(self._job))
        results = cube.dataset().isel(generator=0, n=0, replicate=0).drop_vars("replicates")
        results.attrs = {"failures": json.dumps([
            failure | {"replicate": self.replicate} for failure in cube.failures()
        ])}  # fmt: skip
        return results.assign_coords(replicate=self.replicate)

    def splits(self, estimator: str | None = None) -> list[tuple[Array, Array]]:
        """The estimator's (training rows, test rows). A resampled row appears once a copy."""
        plan = self._drawn[1][self._need(estimator).scheme.key]
        if plan.failure:
            raise InputError(plan.failure)
        return plan.indices()

    def fits(
        self, learner: str | None = None, estimator: str | None = None, loss: str | None = None
    ) -> Fits:
        """The `predictions` (1, split, path, row, channel) and `status` behind an estimate."""
        methods = self.design.methods
        need = self._need(estimator)
        model = methods.learners[_chosen("learner", learner, methods.learners)]
        fits = []
        for side in model.sides:
            done = Evaluation(side, self._data_for(side, loss), self._drawn[1])
            with np.errstate(all="ignore"):
                done.run([need], {})
            fits.append(done[need])
        return PairedFits.of(*fits)

    def model(self, learner: str | None = None, loss: str | None = None) -> FittedModel:
        """The learner fitted to all n rows: the model whose error is `true_error`."""
        learners = self.design.methods.learners
        model = learners[_chosen("learner", learner, learners)]
        return FittedModel(model.prepare(self._data_for(model, loss)).fit(Plan.full(1, self.n)))

    def save(self, path: str | Path) -> None:
        """Write an .npz file of X, y, and `train/LABEL` and `test/LABEL` for each estimator.

        Those are (split, n) counts of how often each row is used.
        """
        if (path := Path(path)).is_symlink() or (path.exists() and not _is_a_replay(path)):
            raise InputError(
                f"{path} exists and is not a saved replay, so it is never overwritten. "
                "Choose another name."
            )
        arrays: dict[str, Any] = {"X": self.X, "y": self.y}
        for label in self.design.methods.estimators:
            for role, sets in zip(
                ("train", "test"), zip(*self.splits(label), strict=True), strict=True
            ):
                arrays[f"{role}/{label}"] = [np.bincount(rows, minlength=self.n) for rows in sets]
        with writing(path) as file:
            np.savez_compressed(file, **arrays)

    def _need(self, estimator: str | None) -> Need:
        needs = self.design.methods.needs
        return needs[_chosen("estimator", estimator, needs)][0]

    def _data_for(self, learner: Learner, loss: str | None) -> Data:
        losses = self.design.methods.losses
        return learner.data_for(losses[_chosen("loss", loss, losses)], self._drawn[0])

    def _failures(self) -> Iterator[str]:
        methods = self.design.methods
        for failure in json.loads(self.results.attrs["failures"]):
            yield f"{failure['learner']} failed: {failure['reason']}"
            for label in methods.estimators:
                status = self.fits(failure["learner"], label, next(iter(methods.losses))).status[0]
                if (failed := np.flatnonzero(status.max(1) == Status.FAILED)).size:
                    share = f"{failed.size} of the {len(status)} splits"
                    yield f"  in {share} of {label}, first in split {failed[0]}"

    def __repr__(self) -> str:
        results = self.results
        table = results["estimate"].to_series().unstack("estimator", sort=False)
        table.insert(0, "true error", results["true_error"].to_series(), allow_duplicates=True)
        title = f"Replicate {self.replicate} of {self.generator}, n={self.n}, p={self.X.shape[1]}"
        numbers = table.rename_axis(columns=None).reset_index(allow_duplicates=True)
        shown = numbers.to_string(index=False, float_format="{:.6g}".format)
        return "\n\n".join(filter(None, (title, shown, "\n".join(self._failures()))))


def replay(design: Design, replicate: int, generator: str | None, n: int | None) -> Replay:
    size = _chosen("n", None if n is None else str(n), dict.fromkeys(map(str, design.n)))
    label = _chosen("generator", generator, design.generators)
    return Replay(design, label, int(size), whole("replicate", replicate, 0))


def offer_replay(results: xr.Dataset, source: tuple[Path, str | None] | None) -> None:
    """Report the first failure, if there is one, and how to rebuild it."""
    if not (failures := json.loads(results.attrs["failures"])):
        return
    first = failures[0]
    others = f" (1 of {len(failures):,} such reports)" if failures[1:] else ""
    _log.warning(
        f"{first['learner']} failed in {first['count']:,} of the replicates of "
        f"{first['generator']} at n={first['n']}{others}: {first['reason']:.200}"
    )
    HINTS.warning(f"To rebuild the first: {command(source, first)}")


def command(source: tuple[Path, str | None] | None, failure: Mapping[str, Any]) -> str:
    """What to type to replay a failure: a shell command if the study came from a file."""
    given = {name: failure[name] for name in (*SCENARIO, "replicate")}
    if source is None:
        return f"study.replay({', '.join(f'{name}={value!r}' for name, value in given.items())})"
    file, name = source
    given = given if name is None else {"study": name, **given}
    options = (word for key, value in given.items() for word in (f"--{key}", str(value)))
    return shlex.join(["simlab", "replay", str(file), *options])


def _first(values: Array | None) -> Array | None:
    return None if values is None else np.array(values[0])


def _is_a_replay(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        names = {name.partition("/")[0] for name in archive.namelist()}
    return names == {"X.npy", "y.npy", "train", "test"}


def _chosen(kind: str, label: str | None, known: Mapping[str, object]) -> str:
    if label is None and len(known) > 1:
        raise InputError(f"Say which {kind} to replay: {', '.join(map(repr, [*known][:30]))}.")
    if label is not None and label not in known:
        raise unknown(kind, label, known)
    return next(iter(known)) if label is None else label
