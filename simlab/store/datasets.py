"""Building a Dataset from arrays that are known to fit together."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex


def assemble(
    variables: Mapping[str, Any], coordinates: Mapping[str, Any], attributes: dict[str, Any]
) -> xr.Dataset:
    """What `xr.Dataset` would make of them, without its copying, aligning and merging.

    Each value is a tuple of dimensions, values and perhaps attributes, or a dimension's labels.
    """
    built: dict[Hashable, xr.Variable] = {}
    indexes: dict[Hashable, xr.Index] = {}
    for name, given in {**variables, **coordinates}.items():
        if isinstance(given, tuple):
            dims, values, *own = given
            attrs = own[0] if own else None
            built[name] = xr.Variable(dims, np.asarray(values), attrs, fastpath=True)
        else:
            labels = np.asarray(given)
            # pandas would otherwise convert text to Arrow, and back at every reading.
            held = labels.astype(object) if labels.dtype.kind == "U" else labels
            index = pd.Index(held, dtype=held.dtype, copy=False, name=name)
            indexes[name] = PandasIndex(index, name, labels.dtype, fastpath=True)
            built |= indexes[name].create_variables()
    return xr.Dataset._construct_direct(built, set(coordinates), attrs=attributes, indexes=indexes)
