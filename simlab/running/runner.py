"""`Study.run`: start in this process, and call in workers if enough is left to pay for them."""

import logging
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from simlab.core.errors import InputError
from simlab.core.notebook import kernel_shell
from simlab.engine.design import Design
from simlab.engine.measurements import Measurements
from simlab.engine.simulate import simulate_for
from simlab.running import pools
from simlab.running.backlog import SECONDS, Backlog, WorkItem
from simlab.running.progress import progress_bar
from simlab.running.recheck import recheck
from simlab.store.cube import Cube
from simlab.store.folder import Folder, opened

WORTH_WORKERS = 5.0  # seconds of work left; a worker takes a second or two to start
Progress = Callable[[int, int], object]
_log = logging.getLogger("simlab")


def run(
    design: Design,
    out: str | Path | None,
    workers: int | None,
    client: Any,
    scheduler: str | None,
    fresh: bool,
    progress: Progress | bool | None,
    shared: pools.LocalWorkers | None = None,
) -> xr.Dataset:
    """`shared` workers, which outlast the run, stand in for its own."""
    workers = pools.asked_for(workers, client, scheduler)
    if not (out is None or isinstance(out, str | os.PathLike)):
        raise InputError(f"out must be a folder's path, but it is {out!r:.80}. Write out='run'.")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise InputError(
            f"progress must be True, or a function of (done, total), but it is {progress!r:.80}."
        )
    cube = Cube(design)
    with ExitStack() as stack:
        cluster = folder = None
        if client is not None or scheduler is not None:
            cluster = stack.enter_context(pools.dask(client, scheduler))
        if out is not None:
            check = partial(recheck, design, cube.arrays)
            folder = stack.enter_context(opened(Path(out).expanduser(), cube, fresh, check))
            if cluster:
                folder.arithmetic = None
        if progress is True or (progress is None and kernel_shell()):
            progress = partial(stack.enter_context(progress_bar(always=True)), "Simulating")
        runner = _Runner(cube, Backlog(cube), folder, progress or None)
        runner.show()
        if cluster:
            with pools.users_code_by_value():
                runner.farm_out(cluster)
        else:
            with ExitStack() as own:
                runner.locally(shared or pools.LocalWorkers(own, workers))
        results = cube.dataset()
        if folder:
            folder.finish(results)
    _explain_stops(cube)
    design.methods.log_remarks()
    return results


@dataclass
class _Runner:
    cube: Cube
    backlog: Backlog
    folder: Folder | None
    progress: Progress | None

    def locally(self, workers: pools.LocalWorkers) -> None:
        if workers.pool is None:
            self.work_here(until=0 if workers.most == 1 else WORTH_WORKERS)
        if self.backlog.queue and workers.count > 1:
            with pools.users_code_by_value():
                try:
                    pools.pickled((self.cube.design.generators, self.cube.design.methods))
                except InputError as error:
                    _log.warning(f"{error} The run goes on in one process.")
                else:
                    self.farm_out(workers.start())
        self.work_here()

    def work_here(self, until: float = 0) -> None:
        """To the end, or `until` it is clear that so many seconds of work are left."""
        began = looked = time.monotonic()
        while self.backlog.queue:
            item, pace = self.backlog.take()
            self.accept(item, *simulate_for(self.backlog.job(item), SECONDS, pace))
            if until and (now := time.monotonic()) - looked >= SECONDS:
                looked = now
                # Under `precision` little is ever queued, and the time so far is the best guide.
                so_far = now - began if self.cube.design.precision else 0
                if max(self.backlog.seconds_left(), so_far) > until:
                    return

    def farm_out(self, pool: pools.Pool) -> None:
        """Keep two items with each worker, so that none waits while a block is written."""
        flying: dict[Future[tuple[Measurements, float]], WorkItem] = {}
        size = 1
        counted = -math.inf
        while self.backlog.queue or flying:
            if time.monotonic() - counted > SECONDS:
                size = pool.size()
                counted = time.monotonic()
            while self.backlog.queue and len(flying) < 2 * size:
                item, pace = self.backlog.take(idle=2 * size - len(flying))
                job = partial(simulate_for, self.backlog.job(item), 1.5 * SECONDS, pace)
                flying[pool.submit(job)] = item
            finished = wait(flying, SECONDS, FIRST_COMPLETED).done
            for future in sorted(finished, key=lambda each: each.exception() is not None):
                self.accept(flying.pop(future), *future.result())
            if self.folder:
                self.folder.tick()

    def accept(self, item: WorkItem, measured: Measurements, pace: float) -> None:
        start = item.replicates.start
        if self.folder:
            self.folder.add(item.scenario, item.part, start, measured)
        self.cube.insert(item.scenario, start, measured, item.part)
        self.backlog.report(item, measured.sizes["replicate"], pace)
        self.show()

    def show(self) -> None:
        if self.progress:
            self.progress(self.backlog.done, self.backlog.total)


def _explain_stops(cube: Cube) -> None:
    design = cube.design
    why = {
        "maximum": "the MCSE is still larger. Raise replicates",
        "heavy_tails": "the errors are too heavy-tailed for an MCSE to be trusted. Use quantiles",
    }
    for reason, remedy in why.items():
        if found := sorted(index for index, each in cube.stopped.items() if each == reason):
            g, i = found[0]
            others = f" and {len(found) - 1:,} more" if found[1:] else ""
            _log.warning(
                f"{list(design.generators)[g]} at n={design.n[i]}{others} stopped at the "
                f"maximum of {design.replicates_in(g, i):,} replicates, short of "
                f"precision={design.precision:g}: {remedy}."
            )
