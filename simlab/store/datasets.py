"""Building a Dataset from arrays and labels."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

_TEXT = pd.Index([""]).dtype  # as labels have when they are read from a file


def assemble(
    variables: Mapping[str, Any], coordinates: Mapping[str, Any], attributes: dict[str, Any]
) -> xr.Dataset:
    """What `xr.Dataset` makes of them, in half the time: it is slow to make its own indexes.

    Each value is a tuple of dimensions, values and perhaps attributes, or a dimension's labels.
    """
    built: dict[Hashable, Any] = {}
    indexes: dict[Hashable, xr.Index] = {}
    for name, given in coordinates.items():
        if isinstance(given, tuple):
            built[name] = given
        else:
            labels = np.asarray(given)
            dtype = _TEXT if labels.dtype.kind == "U" else labels.dtype
            indexes[name] = PandasIndex(pd.Index(given, dtype, name=name), name, labels.dtype)
            built |= indexes[name].create_variables()
    return xr.Dataset(variables, xr.Coordinates(built, indexes), attributes)
