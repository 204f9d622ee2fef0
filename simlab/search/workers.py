"""Running and checking a round of studies: here, on local workers or on Dask."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from simlab.claims import Claim, Finding, check
from simlab.core.errors import InputError
from simlab.running import pools
from simlab.study import Study

_WORTH_WORKERS = 2.0  # seconds that a round takes; a worker takes about as long to start


class TrialJob(NamedTuple):
    study: Study
    claim: Claim
    alpha: float

    def run(self, **where: Any) -> Finding:
        with _quiet():
            results = self.study.run(**where)
        return check(results, self.claim, self.alpha)[0]


@contextmanager
def _quiet() -> Iterator[None]:
    """Failed fits are reported once, by the search, and not by each of its studies."""
    log = logging.getLogger("simlab")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


class Workers:
    """Unless told where to run, processes start once a round is slow enough."""

    def __init__(
        self,
        stack: ExitStack,
        workers: int | None,
        client: Any = None,
        scheduler: str | None = None,
    ) -> None:
        self.stack = stack
        self.workers = pools.asked_for(workers, client, scheduler)
        self.pool: pools.Pool | None = None
        self.chosen = any(each is not None for each in (workers, client, scheduler))
        if client is not None or scheduler is not None:
            self._start(pools.dask(client, scheduler))
        elif self.workers is not None and self.workers > 1:
            self._start(pools.local(self.workers))

    def _start(self, pool: Any) -> None:
        self.pool = self.stack.enter_context(pool)
        self.stack.enter_context(pools.users_code_by_value())

    def run(
        self, jobs: Sequence[TrialJob], progress: Callable[[int, int], None]
    ) -> Iterator[Finding]:
        """The findings, in the order of the jobs."""
        if len(jobs) == 1:  # it is shared out by replicates instead
            client = self.pool and self.pool.client
            yield jobs[0].run(workers=self.workers, client=client, progress=progress)
        elif self.pool and self._can_send(jobs):
            for future in [self.pool.submit(partial(job.run, workers=1)) for job in jobs]:
                while not wait([future], timeout=1).done:
                    self.pool.size()  # raises if a cluster has lost all its workers
                yield future.result()
        else:
            began = time.monotonic()
            yield from (job.run(workers=1, progress=progress) for job in jobs)
            slow = time.monotonic() - began > _WORTH_WORKERS
            if slow and not (self.pool or self.workers) and pools.cores() > 1:
                self._start(pools.local(pools.cores()))

    def _can_send(self, jobs: Sequence[TrialJob]) -> bool:
        """If the user chose where to run, jobs that cannot be sent there are an error."""
        with suppress(InputError):
            return self.chosen or bool(pools.pickled(jobs))
        return False
