"""How the simulations behind advice are run, and what their losses are called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import xarray as xr

from simlab.learners import Learner
from simlab.losses import Loss
from simlab.running import runner
from simlab.running.pools import LocalWorkers
from simlab.running.progress import progress_bar
from simlab.running.worker import preload
from simlab.study import Study

Progress = Callable[[int, int], object] | bool | None
Stages = Callable[[str, int, int], object]
# Look-alikes import scikit-learn, and a worker then needs it to take over its settings.
_LIBRARIES = ("simlab.engine.simulate", "sklearn")


@dataclass(frozen=True)
class Running:
    seed: int
    workers: LocalWorkers  # they serve every stage
    stages: Stages  # is told what is being done, how much of it is, and of how much

    def run(self, study: Study, stage: str) -> xr.Dataset:
        """With no word on replaying its failures, since the user sees few of these studies."""
        return runner.run(study, None, None, None, None, False, self.progress(stage), self.workers)

    def start_workers(self) -> None:
        """Ahead of long work, so that they load their libraries while this process compiles."""
        if self.workers.count > 1:
            pool = self.workers.start()
            for _ in range(self.workers.count):
                pool.submit(partial(preload, _LIBRARIES))

    def progress(self, stage: str) -> Callable[[int, int], object]:
        return partial(self.stages, stage)

    def part(self, number: int, count: int) -> "Running":
        """For one of several questions, whose stages get bars of their own."""

        def stages(stage: str, done: int, total: int) -> object:
            return self.stages(f"{stage} ({number} of {count})", done, total)

        return self if count == 1 else replace(self, stages=stages)


@contextmanager
def reporting(progress: Progress) -> Iterator[Stages]:
    """By default a terminal shows a bar for each stage."""
    if callable(progress):
        yield lambda _, done, total: progress(done, total)
    elif progress is False:
        yield lambda *_: None
    else:
        with progress_bar(always=bool(progress)) as bar:
            yield bar


def is_slow(learner: Learner) -> bool:
    """Whether every split costs it a whole fit, or a search among many."""
    return learner.traits.shortcut == "refit" or learner.traits.selects


def title(loss: Loss) -> str:
    """Its name in a sentence."""
    if loss.traits.error_rate:
        return "error rate"
    if loss.residual_power:
        return f"mean {loss.traits.title}"
    return loss.traits.title or loss.name
