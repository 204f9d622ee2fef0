"""Each estimator's RMSE as a multiple of the least."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import xarray as xr

from simlab.core.errors import InputError
from simlab.summary.cells import Failed, Rows, describe, variable
from simlab.summary.known import known_shapes
from simlab.summary.performance import performance
from simlab.summary.sample import Replicates
from simlab.summary.statistic import Floats, Statistic
from simlab.summary.table import summarize
from simlab.summary.targets import truth


def ratio_to_best(
    results: xr.Dataset, *, target: str = "conditional", failed: Failed = "propagate"
) -> xr.Dataset:
    """`rmse_ratio`: the RMSE over that of the `best` estimator for the same model and scenario.

    Its MCSE is paired, and takes the winner as given: among near ties the ratios are a little high.
    """
    estimate = variable(results, "estimate")
    if "estimator" not in estimate.dims:
        raise InputError("These results have a single estimator. Select several to compare.")
    truths = {"truth": truth(results, target), "truth_se": truth(results, target, "_se")}
    rmse = summarize(results, quantiles=[0.5], failed=failed)["rmse"].sel(target=target, drop=True)
    winner = rmse.fillna(np.inf).argmin("estimator")

    def of_winner(values: xr.DataArray) -> xr.DataArray:
        return values.isel(estimator=winner, missing_dims="ignore").reset_coords(drop=True)

    arrays = {"estimate": estimate, **truths}
    arrays |= {f"best_{name}": of_winner(values) for name, values in arrays.items()}
    arrays["estimate"] = estimate.where(arrays["best_estimate"].notnull())
    arrays["estimate"] = arrays["estimate"].where(arrays["truth"].notnull())
    shapes = known_shapes(results, "estimate"), known_shapes(results, "true_error")
    arrays["shape"] = xr.ufuncs.maximum(*shapes)
    arrays["best_shape"] = of_winner(arrays["shape"])
    ratios = describe(arrays, results, partial(_ratio, target), failed)
    best = of_winner(results["estimator"]).where(rmse.notnull().any("estimator"), "")
    return ratios.assign(best=best).assign_coords(target=target).assign_attrs(failed=failed)


def _ratio(target: str, rows: Rows, known: Floats) -> Iterator[tuple[str, Statistic]]:
    def rmse(prefix: str) -> Statistic:
        shape = np.maximum(known, rows[f"{prefix}shape"][..., :1])
        estimate, true = (Replicates(rows[prefix + name], shape) for name in ("estimate", "truth"))
        return performance(target, estimate, true, rows[f"{prefix}truth_se"]).rmse

    yield "rmse_ratio", rmse("") / rmse("best_")
