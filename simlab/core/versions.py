"""The versions of what a study's numbers depend on."""

import platform
from functools import cache
from importlib.metadata import version

_LIBRARIES = ("simlab", "numpy", "scipy", "numba", "scikit-learn", "xarray")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
