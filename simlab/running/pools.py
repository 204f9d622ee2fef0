"""Where jobs run besides this process: on local workers, or on Dask."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distributions
from importlib.util import find_spec
from typing import Any, TypeVar

import cloudpickle
import psutil

from simlab.core.errors import InputError, whole
from simlab.core.identity.bytecode import is_users
from simlab.core.limits import shared_memory
from simlab.running.worker import Parent, follow, perform

_WORKER_BYTES = 400e6
PATIENCE = 60.0  # seconds to wait for a new worker, once a cluster has lost them all
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_DIED = (
    "A worker process died, perhaps from lack of memory or a crash in a learner. Finished blocks "
    "are kept in the output folder, if there is one. Run again, with fewer workers if it recurs."
)
_log = logging.getLogger("simlab")
T = TypeVar("T")


@dataclass(frozen=True)
class Pool:
    executor: Executor
    size: Callable[[], int]  # a cluster's changes as it runs
    client: Any = None  # Dask's

    def submit(self, job: Callable[[], T]) -> Future[T]:
        return self.executor.submit(perform, pickled(job), Parent.here())


def pickled(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(
            f"The study cannot be sent to workers ({error}). Open files, locks and connections "
            "inside the function that uses them."
        ) from error


class _Headcount:
    """Counts a Dask cluster's workers, and ends the run if they have all gone for good."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.last_seen: float | None = None
        self.missing = False

    def __call__(self) -> int:
        if count := len(self.client.nthreads()):
            self.last_seen = time.monotonic()
            self.missing = False
        elif self.last_seen is not None:  # the first may wait in a queue for hours
            if not self.missing:
                _log.warning(f"Every Dask worker is gone. Waiting {PATIENCE:g} s for a new one.")
                self.missing = True
            if time.monotonic() - self.last_seen > PATIENCE:
                raise ConnectionError(
                    "Every Dask worker is gone, and no new one has joined. Finished blocks are "
                    "kept in the output folder, if there is one. Start workers, and run again."
                )
        return max(1, count)


def asked_for(workers: int | None, client: Any, scheduler: str | None) -> int | None:
    """The number of local workers, if that is how the user said where to run."""
    if sum(each is not None for each in (workers, client, scheduler)) > 1:
        raise InputError("workers, client and scheduler each say where to run. Give only one.")
    return None if workers is None else whole("workers", workers)


def cores() -> int:
    """How many workers this process may use: one a core, as far as memory allows."""
    from joblib import cpu_count

    free = min(
        psutil.virtual_memory().available, shared_memory() - psutil.Process().memory_info().rss
    )
    return max(1, min(int(cpu_count()), int(free / _WORKER_BYTES)))


@contextmanager
def local(workers: int) -> Iterator[Pool]:
    """New processes that neither fork nor import the user's script again."""
    from joblib.externals.loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        workers, initializer=follow, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield Pool(executor, lambda: workers)
    except BrokenExecutor as error:
        raise ChildProcessError(_DIED) from error
    finally:
        executor.shutdown(kill_workers=True)


class LocalWorkers:
    """Processes that start when they are first wanted, and serve every run until `stack` closes."""

    def __init__(self, stack: ExitStack, most: int | None) -> None:
        self.stack = stack
        self.most = most
        self.pool: Pool | None = None

    @cached_property
    def count(self) -> int:
        return self.most or cores()

    def start(self) -> Pool:
        if self.pool is None:
            self.pool = self.stack.enter_context(local(self.count))
        return self.pool

    def stop(self) -> None:
        """Make way for other processes, until these are wanted again."""
        self.stack.close()
        self.pool = None


@contextmanager
def dask(client: Any, scheduler: str | None) -> Iterator[Pool]:
    """The user's client, which stays open, or one of our own for a scheduler's address."""
    if find_spec("distributed") is None:
        raise InputError('Running on Dask needs it installed: pip install "dask[distributed]".')
    from distributed import Client, KilledWorker

    with ExitStack() as stack:
        if client is None:
            try:
                client = stack.enter_context(Client(scheduler, set_as_default=False))
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask scheduler answers at {scheduler!r} ({error}). Start one with "
                    "`dask scheduler`, and give the address that it prints."
                ) from error
        elif not isinstance(client, Client):
            raise InputError(
                f"client must be a dask.distributed.Client, but it is {client!r:.80}. "
                "For an address, use scheduler=."
            )
        if not client.nthreads():
            _log.warning("The Dask scheduler has no workers yet. Waiting for some to join.")
        executor = client.get_executor(pure=False)
        try:
            yield Pool(executor, _Headcount(client), client)
        except KilledWorker as error:
            raise ChildProcessError(_DIED) from error
        except CancelledError as error:
            raise ConnectionError(
                "Dask cancelled the run, perhaps because its scheduler stopped. Finished blocks "
                "are kept in the output folder, if there is one. Run again to resume."
            ) from error
        finally:
            executor.shutdown(wait=False)  # cancels what is queued


@contextmanager
def users_code_by_value() -> Iterator[None]:
    """Send the user's own modules with each job.

    A worker may have no copy of them, or may find one that was edited after the run began.
    """
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for name, module in list(sys.modules.items())
        if is_users(name) and name not in registered and getattr(module, "__name__", "") == name
        if str(getattr(module, "__file__", "")).endswith(".py")
        if not any(distributions(name=name.partition(".")[0]))  # installed, though editable
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
