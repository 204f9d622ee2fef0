"""Users' arrays and frames, checked, and their autocorrelation."""

from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.core.errors import InputError
from simlab.core.text import count


def finite_array(name: str, given: object, dimensions: tuple[int, ...]) -> Array:
    """A C-contiguous copy as floats, with one of these numbers of axes and no missing value."""
    try:
        values = np.array(given, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must be a full array of numbers ({error}). Drop or fill missing values, and "
            "encode categories as numbers, for instance with pandas.get_dummies."
        ) from error
    if values.ndim not in dimensions or not values.size:
        axes = " or ".join(map(str, dimensions))
        raise InputError(f"{name} has shape {values.shape}. Give {axes} axes, none of them empty.")
    if (bad := ~np.isfinite(values)).any():
        raise InputError(
            f"{name} must be finite, but has {bad.sum()} NaN or infinite values, the first at "
            f"index {np.argwhere(bad)[0].tolist()}. Drop or fill them."
        )
    return values


def input_rows(name: str, given: object) -> Array:
    """(n, p) from a table of numbers, or from a single column."""
    rows = finite_array(name, given, (1, 2))
    return rows.reshape(len(rows), -1)


def require_one_a_row(name: str, given: Any, n: int) -> None:
    if np.shape(given) not in ((n,), (n, 1)):
        raise InputError(
            f"{name} has shape {np.shape(given)}, but X has {n} rows. Give one value for each row."
        )


def row_values(name: str, given: Any, n: int) -> Array:
    """A copy (n,) of responses, labels or times, with none missing or infinite."""
    values = np.array(given)
    require_one_a_row(name, values, n)
    values = values.reshape(n)
    missing = np.zeros(n, bool)
    if values.dtype == object or (values.dtype.kind == "U" and not isinstance(given, np.ndarray)):
        import pandas as pd

        objects = np.array(given, object).reshape(n)  # as text, a NaN would be the class "nan"
        missing = pd.isna(objects)
        if all(map(np.isscalar, objects)):
            values = np.array(objects.tolist())
    if values.dtype.kind in "fM":
        missing = ~np.isfinite(values)
    if missing.any():
        raise InputError(
            f"{name} is NaN, missing or infinite in {count(missing.sum(), 'row')}, first at row "
            f"{missing.argmax()}. Every row needs a finite value: remove those rows."
        )
    return values.astype(float, copy=False) if values.dtype.kind == "f" else values


def autocorrelations(series: Array, lags: int) -> Array:
    """(..., lags) of series (..., n), from lag one on; 0 for a constant, or at a lag beyond n."""
    centred = series - series.mean(-1, keepdims=True)
    lagged = [(centred[..., lag:] * centred[..., :-lag]).sum(-1) for lag in range(1, lags + 1)]
    squares = np.square(centred).sum(-1, keepdims=True)
    return np.nan_to_num(np.stack(lagged, axis=-1) / np.where(squares > 0, squares, 1))
