"""Making all randomness inside a model follow the study's seed."""

import random
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simlab.learners.adapter.parts import attributes, is_model, is_splitter, parts

_OTHER_NAMES = ("seed", "random_seed")  # for what scikit-learn calls random_state
_GLOBAL_STATE = threading.RLock()  # the threads of one worker share the global generators


def seed_parts(model: Any, seed: int) -> None:
    """Seed the splitters, candidates and distributions, which `set_params` does not reach.

    The global generators would not do: a model with `n_jobs` draws in other processes.
    """
    for position, part in enumerate(parts(model)):
        own = attributes(part)
        draws = is_model(part) or (is_splitter(part) and own.get("shuffle", True))
        unset = draws and own.get("random_state", 0) is None
        derived = zlib.crc32(f"part {position}".encode(), seed)
        # A copy of a SciPy distribution keeps a copy of the global generator's state.
        if unset or (hasattr(type(part), "rvs") and hasattr(part, "random_state")):
            part.random_state = derived
        elif draws and "random_state" not in own:
            for name in _OTHER_NAMES:
                if own.get(name, 0) is None:
                    setattr(part, name, derived)


@contextmanager
def borrowed_global_state() -> Iterator[None]:
    """Leave NumPy's and Python's global generators as the caller had them."""
    with _GLOBAL_STATE:
        numpy_state = np.random.get_state(legacy=False)  # noqa: NPY002
        python_state = random.getstate()
        try:
            yield
        finally:
            np.random.set_state(numpy_state)  # noqa: NPY002
            random.setstate(python_state)


def seed_globally(seed: int, purpose: bytes) -> None:
    """Seed both global generators, differently for each purpose."""
    derived = zlib.crc32(purpose, seed)
    np.random.seed(derived)  # noqa: NPY002
    random.seed(derived)
