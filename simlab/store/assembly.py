"""An xarray Dataset from arrays that are known to line up.

xarray's constructor aligns and merges what it is given, which takes longer than a small study.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

#: Dimensions and values, and perhaps attributes.
Entry = tuple[Any, ...]


def assemble(
    variables: Mapping[str, Entry],
    coordinates: Mapping[str, Entry | Sequence[Any]],
    attributes: dict[str, Any],
) -> xr.Dataset:
    """What `xr.Dataset` gives. A dimension's labels are a list or a range, and others a tuple."""
    built: dict[Hashable, xr.Variable] = {
        name: _variable(*each) for name, each in variables.items()
    }
    indexes: dict[Any, xr.Index] = {}
    for name, given in coordinates.items():
        if name in built:
            raise ValueError(f"{name!r} is the name of both a variable and a coordinate.")
        if isinstance(given, tuple):
            built[name] = _variable(*given)
        else:
            indexes[name] = _index(name, given)
            built |= indexes[name].create_variables()
    return xr.Dataset._construct_direct(built, set(coordinates), attrs=attributes, indexes=indexes)


def _variable(dims: Any, values: Any, attributes: Any = None) -> xr.Variable:
    return xr.Variable(dims, np.asarray(values), attributes, fastpath=True)


def _index(dim: str, labels: Sequence[Any]) -> PandasIndex:
    if isinstance(labels, range):
        index = pd.Index(np.arange(labels.start, labels.stop), name=dim)
        return PandasIndex(index, dim, index.dtype, fastpath=True)
    index, dtype = _labels(dim, tuple(labels))
    return PandasIndex(index.copy(deep=True), dim, dtype, fastpath=True)


@lru_cache(maxsize=64)
def _labels(dim: str, labels: tuple[Any, ...]) -> tuple[Any, np.dtype]:
    """Kept, since pandas is slow to take in text."""
    values = np.array(labels)
    return pd.Index(values, name=dim), values.dtype
