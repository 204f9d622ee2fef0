"""Building a Dataset from arrays and labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from simlab.core.data import Array

_TEXT = pd.Index([""]).dtype  # as labels have when they are read from a file


def assemble(
    variables: Mapping[str, Any], coordinates: Mapping[str, Any], attributes: dict[str, Any]
) -> xr.Dataset:
    """What `xr.Dataset` makes of them, sooner: it is slow to make indexes, and to merge.

    Each value is a tuple of dimensions, values and perhaps attributes, or a dimension's labels.
    """
    labels = {dim: np.asarray(x) for dim, x in coordinates.items() if not isinstance(x, tuple)}
    indexes = {dim: PandasIndex(x, dim, labels[dim].dtype) for dim, x in _indexes(labels)}
    built = dict(coordinates)
    for dim, index in indexes.items():
        built[dim] = index.create_variables()[dim]
    dataset = xr.Coordinates({**variables, **built}, indexes).to_dataset()
    dataset = dataset.reset_coords(list(variables))
    dataset.attrs = attributes
    return dataset


def _indexes(labels: Mapping[str, Array]) -> Iterator[tuple[str, "pd.Index[Any]"]]:
    """All the text is converted at once, which costs little more than one dimension's."""
    texts = {dim: each.tolist() for dim, each in labels.items() if each.dtype.kind == "U"}
    joined = pd.Index([label for each in texts.values() for label in each], dtype=_TEXT)
    start = 0
    for dim, each in labels.items():
        if dim in texts:
            index = joined[start : start + len(each)]
            start += len(each)
        else:
            index = pd.Index(each, dtype=each.dtype, copy=False)
        index.name = dim
        yield dim, index
