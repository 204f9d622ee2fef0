"""What happens inside a worker process."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any, NamedTuple

import psutil

from simlab.core.errors import InputError
from simlab.core.versions import versions

# Warning filters and BLAS limits belong to the process, so a threaded Dask worker takes turns.
_TURN = threading.Lock()


def follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def preload(modules: Iterable[str]) -> None:
    """Import what later jobs will need."""
    for name in modules:
        import_module(name)


class Parent(NamedTuple):
    """What a worker must share with the process that sent it work."""

    versions: dict[str, str]
    sklearn_settings: dict[str, Any] | None

    @classmethod
    def here(cls) -> "Parent":
        """Of this process. One that never imported scikit-learn is spared the import."""
        sklearn = sys.modules.get("sklearn")
        return cls(versions(), dict(sklearn.get_config()) if sklearn else None)

    @contextmanager
    def imitated(self) -> Iterator[None]:
        """Work alone and with the parent's settings, provided that the libraries are the same."""
        for name, version in versions().items():
            if self.versions.get(name) != version:
                raise InputError(
                    f"A worker has {name} {version}, but this process has "
                    f"{self.versions.get(name)}, so their numbers could differ. Start the workers "
                    "from the same environment."
                )
        with _TURN, ExitStack() as stack:
            if self.sklearn_settings is not None:
                from sklearn import config_context

                stack.enter_context(config_context(**self.sklearn_settings))
            yield


def perform(job: bytes, parent: Parent) -> Any:
    """Call a pickled function. It is unpickled only once the libraries are known to match."""
    with parent.imitated():
        return pickle.loads(job)()
