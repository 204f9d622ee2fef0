"""`summarize`: every measure of every estimator, for each target."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import xarray as xr

from simlab.core.errors import InputError, number
from simlab.core.status import Status
from simlab.summary.cells import Failed, Rows, drops_failures, named, tabulate, variable
from simlab.summary.performance import Performance, among_intervals, performance, withheld
from simlab.summary.sample import Replicates, average
from simlab.summary.statistic import Floats, Statistic
from simlab.summary.targets import TARGETS, described, truth
from simlab.summary.targets import targets as held_targets

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MEDIANS = {
    "median": "estimate_quantile",
    "median_error": "error_quantile",
    "truth_median": "truth_quantile",
}
#: A measure, its target (None if it is the same for all) and its quantile level, if any.
Key = tuple[str, str | None, float | None]


def summarize(
    results: xr.Dataset, *, quantiles: Sequence[float] = QUANTILES, failed: Failed = "propagate"
) -> xr.Dataset:
    """Bias, variance, RMSE and the other measures, with `replicate` replaced by `target`.

    Each measure has a Monte Carlo standard error, `*_mcse`, and a flag, `*_reliable`, which is
    false unless the tails are shown light enough; the flag of the bias is `reliable`. A failed fit
    makes a cell's measures NaN, unless `failed="drop"` asks for the measures among the
    replicates that succeeded. docs/summary.md defines every variable.
    """
    levels = sorted({number("A quantile", level, 0, 1) for level in quantiles})
    if not levels:
        raise InputError("quantiles is empty. Give at least one level, such as [0.5].")
    arrays = {"estimate": variable(results, "estimate")}
    arrays |= {name: results[name] for name in ("lower", "upper") if name in results}
    if "p_value" in results:
        arrays["rejected"] = rejected(results)
    variable(results, "true_error")
    run = variable(results, "status") != Status.NOT_RUN
    sound = xr.ufuncs.isfinite(arrays["estimate"])
    targets = held_targets(results)
    for target in targets:
        arrays[_row(target)] = truth(results, target)
        arrays[_row(target) + "_se"] = truth(results, target, "_se")
        if target in TARGETS:  # a generator may lack a deployment, which is no failure
            sound = sound & xr.ufuncs.isfinite(arrays[_row(target)])
    used = run & sound if drops_failures(failed) else run

    tables = tabulate(arrays, used, partial(_measures, targets, sorted({*levels, 0.5})), results)
    summary = named(_stacked(tables, targets, levels)).rename(bias_reliable="reliable")
    counted = {"failures": ~sound & run, "warnings": _warned(results) & sound, "replicates": run}
    for name, flags in counted.items():
        summary[name] = flags.sum("replicate").variable.set_dims(dict(summary["bias"].sizes)).copy()
    cells = [dim for dim in arrays["estimate"].dims if dim != "replicate"]
    summary = summary.assign_coords(target=targets, quantile=levels)
    return summary.transpose(*cells, "target", "quantile").assign_attrs(
        results.attrs, failed=failed
    )


def rejected(results: xr.Dataset) -> xr.DataArray:
    """1 where a test rejects at its level, 0 where it does not, and NaN where there is none."""
    p_value = variable(results, "p_value")
    return (p_value < 1 - results["level"]).where(p_value.notnull())


def _row(target: str) -> str:
    """The name of a target's truth among the rows: its variable, and then any deployment."""
    name = described(target).variable
    return name if target in TARGETS else f"{name}:{target}"


def _warned(results: xr.Dataset) -> xr.DataArray:
    worst: xr.DataArray = xr.ufuncs.maximum(results["status"], variable(results, "truth_status"))
    return (worst > Status.OK) & (worst < Status.FAILED)


def _measures(
    targets: list[str], levels: list[float], rows: Rows, known: Floats
) -> Iterator[tuple[Key, Statistic]]:
    estimate = Replicates(rows["estimate"], known)
    truths = {
        name: Replicates(rows[name], rows[f"{name}_tail"]) for name in set(map(_row, targets))
    }
    yield ("mean", None, None), estimate.mean
    yield ("variance", None, None), estimate.variance
    yield ("sd", None, None), estimate.variance.sqrt()
    for level in levels:
        yield ("estimate_quantile", None, level), estimate.quantile(level)
    for target in targets:
        name = _row(target)
        against = performance(target, estimate, truths[name], rows[name + "_se"])
        yield from _against(target, against, levels, rows)
    if "lower" in rows:
        widths = rows["upper"] - rows["lower"]
        absent = withheld(rows["estimate"], widths)
        width = among_intervals(lambda x: estimate.like(x).mean, widths, absent)
        yield ("width", None, None), width
    if "rejected" in rows:
        absent = withheld(rows["estimate"], rows["lower"])
        yield ("rejection", None, None), among_intervals(average, rows["rejected"], absent)


def _against(
    target: str, against: Performance, levels: list[float], rows: Rows
) -> Iterator[tuple[Key, Statistic]]:
    yield ("truth", target, None), against.target.mean
    for name in ("bias", "relative_bias", "error_variance", "mse", "rmse", "correlation"):
        yield (name, target, None), getattr(against, name)
    for level in levels:
        yield ("error_quantile", target, level), against.error_quantile(level)
        yield ("truth_quantile", target, level), against.truth_quantile(level)
    if "lower" in rows:
        yield ("coverage", target, None), against.coverage(rows["lower"], rows["upper"])
        yield ("miss_below", target, None), against.miss_below(rows["lower"])
        yield ("miss_above", target, None), against.miss_above(rows["upper"])


def _stacked(
    tables: dict[Key, xr.DataArray], targets: list[str], levels: list[float]
) -> dict[str, xr.DataArray]:
    """One table for each measure, over targets and, for quantiles, levels."""

    def stack(parts: list[xr.DataArray], dim: str) -> xr.DataArray:
        return xr.DataArray(np.stack(parts), parts[0].coords, (dim, *parts[0].dims))

    def over_targets(name: str, level: float | None) -> xr.DataArray:
        shared = (name, None, level) in tables
        return stack([tables[name, None if shared else t, level] for t in targets], "target")

    stacked = {name: over_targets(name, None) for name, _, level in tables if level is None}
    for median, name in _MEDIANS.items():
        stacked[median] = over_targets(name, 0.5)
        stacked[name] = stack([over_targets(name, level) for level in levels], "quantile")
    return stacked
