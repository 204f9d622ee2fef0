"""One BLAS thread.

More would make the last bits depend on the machine, and on a busy one they spin against each
other: a small factorisation then takes seconds.
"""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import cast

import scipy.linalg  # noqa: F401  (loads its own BLAS now, so that the limit reaches it)
from threadpoolctl import ThreadpoolController


def one_thread(user_api: str | None = None) -> AbstractContextManager[object]:
    """Limit every thread pool, or with "blas" only those, inside a `with` block."""
    pools = _pools(len(sys.modules))
    if all(pool.num_threads == 1 for pool in pools.lib_controllers):  # ten times as quick
        return nullcontext()
    limit = pools.limit(limits=1, user_api=user_api)
    return cast(AbstractContextManager[object], limit)


@lru_cache(maxsize=1)
def _pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()
