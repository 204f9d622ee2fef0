"""What theory knows of the tails, read from results. Those that store none have their labels."""

import numpy as np
import xarray as xr

from simlab.losses import NAMED
from simlab.losses.tails import fewest_replicates, loss_shape

#: The stored shapes that bear on each per-replicate variable. The noise's bears on all.
_STORED = {
    "estimate": ("estimate_tail",),
    "lower": ("estimate_tail",),
    "upper": ("estimate_tail",),
    "true_error": ("true_error_tail",),
    "deployed_error": ("true_error_tail",),
    "trained_error": ("estimate_tail", "true_error_tail"),
}
_NONE = xr.DataArray(0.0)


def known_shapes(results: xr.Dataset, name: str = "") -> xr.DataArray:
    """A lower bound on the shape of the variable `name`, or `BOUNDED`; by default, of any error."""
    return with_labels(bare_shapes(results, name), results)


def bare_shapes(results: xr.Dataset, name: str = "") -> xr.Variable:
    """The same without coordinates, which cost more than all the rest."""
    stored = [
        each for each in _STORED.get(name.partition(":")[0], ("noise_tail",)) if each in results
    ]
    if not stored:
        return _labelled_shapes(results).variable
    shapes = [_stored(results, each) for each in stored]
    return shapes[0] if len(shapes) == 1 else xr.ufuncs.maximum(*shapes)


def _labelled_shapes(results: xr.Dataset) -> xr.DataArray:
    """The shapes that follow from the names of the losses and from Student's `noise_df`."""
    loss, df = (
        results[name].reset_coords(drop=True) if name in results.coords else xr.DataArray(absent)
        for name, absent in (("loss", ""), ("noise_df", np.nan))
    )

    def shape(name: str, df: float) -> float:
        return float(loss_shape(NAMED.get(name), 0 if np.isnan(df) else 1 / df))

    return xr.apply_ufunc(np.vectorize(shape, [float]), loss, df)


def outlier_replicates(results: xr.Dataset) -> xr.DataArray:
    """The replicates that each scenario needs for its noise's outliers to turn up."""
    if "outlier_rate" not in results or "n" not in results.coords:
        return _NONE
    if not results.variables["outlier_rate"].values.any():
        return _NONE
    rate, n = (_stored(results, name).to_base_variable() for name in ("outlier_rate", "n"))
    return with_labels(xr.apply_ufunc(fewest_replicates, rate, n), results)


def _stored(results: xr.Dataset, name: str) -> xr.Variable:
    """Masking or joining results along `replicate` gives every variable that dimension."""
    array = results.variables[name]
    if "replicate" not in array.dims:
        return array
    most = array.max("replicate")
    return most.copy(data=np.where(np.isnan(most.values), 0, most.values))


def with_labels(array: xr.Variable, results: xr.Dataset) -> xr.DataArray:
    """The array with the results' labels on its dimensions."""
    labels = {dim: results.variables[dim] for dim in array.dims if dim in results.coords}
    return xr.DataArray(array, labels)
