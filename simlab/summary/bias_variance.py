"""A model's expected squared error as squared bias, variance and noise."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from simlab.core.errors import InputError
from simlab.summary.cells import Failed, Rows, describe, variable
from simlab.summary.sample import Replicates, average
from simlab.summary.statistic import Flags, Floats, Statistic


def decompose(results: xr.Dataset, *, failed: Failed = "propagate") -> xr.Dataset:
    """The mean true error under squared loss, `total`, as `bias2` + `variance` + `noise`.

    With f the regression function and g the model fitted to a dataset, `bias2` is the mean over x
    of (E g(x) - f(x))^2, and `variance` that of Var g(x). The estimate of `bias2` leaves out the
    variance of the replicates' mean, so it can be negative. Needs `keep="decomposition"`.
    """
    deviation = variable(results, "deviation")
    results = _of_squared_loss(results)
    if "noise" in results.coords:  # a setting in which the generators differ
        results = results.rename(noise="generator_noise")
    true_error = results["true_error"]
    length, scatter, second_order, sampling = xr.apply_ufunc(
        _terms,
        deviation.reset_coords(drop=True),
        true_error.notnull(),
        results["deviation_method"] == "monte_carlo",
        input_core_dims=[["replicate", "node"], ["replicate"], []],
        output_core_dims=[["replicate"], ["replicate"], [], []],
        vectorize=True,
        keep_attrs=False,
    )
    arrays = {
        "true_error": true_error.where(length.notnull()),
        "noise": results["bayes_error"].broadcast_like(true_error),
        "length": length,
        "scatter": scatter,
    }
    parts = describe(arrays, results, _parts, failed)
    noise = results["bayes_error"].broadcast_like(parts["total"])
    noise_se = results["bayes_error_se"].broadcast_like(noise)
    excess = parts["total"] - noise
    for name in ("bias2", "variance"):
        from_noise = (noise_se * parts[name] / excess).fillna(0)
        unseen = from_noise**2 + excess**2 * (second_order + sampling)
        parts[f"{name}_mcse"] = np.sqrt(parts[f"{name}_mcse"] ** 2 + unseen)
    parts = parts.assign(noise=noise, noise_mcse=noise_se, noise_reliable=noise.notnull())
    names = ("bias2", "variance", "noise", "total")
    order = [name + end for name in names for end in ("", "_mcse", "_reliable")]
    return parts[[*order, "failures", "replicates"]].assign_attrs(failed=failed)


def _of_squared_loss(results: xr.Dataset) -> xr.Dataset:
    method = results["deviation_method"]
    squared = (method != "").any([dim for dim in method.dims if dim != "loss"])
    if not squared.any():
        raise InputError(
            "These results have no fitted model under the squared loss, the only one that "
            "decomposes. Select that loss, or see attrs['failures'] if every fit failed."
        )
    if "loss" not in results.dims or squared.all():
        return results
    return results.isel(loss=squared.values)


def _terms(deviation: Floats, sound: Flags, sampled: bool) -> tuple[Floats, Floats, float, float]:
    """From one cell's deviations (R, m): their squared lengths, and distances from their mean.

    Then two variances of the share of bias that no replicate's influence shows. One is the second-
    order term 2 tr(Cov^2) / R^2, which is all that is left where there is no bias. The other comes
    from the choice of nodes, if they were `sampled`.
    """
    length, scatter = np.full((2, len(deviation)), np.nan)
    sound = sound & ~np.isnan(deviation[:, 0])
    if (count := int(sound.sum())) < 2:
        return np.where(sound, 0, length), scatter, np.nan, np.nan
    deviation = deviation[sound]
    deviation = deviation[:, ~np.isnan(deviation[0])]
    centred = deviation - deviation.mean(0)
    squares = np.square(deviation)
    variances = np.square(centred) * (count / (count - 1))
    length[sound] = squares.sum(1)
    scatter[sound] = variances.sum(1)
    if not (total := length[sound].mean()):
        return length, scatter, 0.0, 0.0
    gram = centred @ centred.T if count < centred.shape[1] else centred.T @ centred
    second_order = 2 * np.square(gram / (total * (count - 1))).sum() / (count * (count - 1))
    if not sampled:
        return length, scatter, second_order, 0.0
    residuals = (variances.mean(0) - scatter[sound].mean() / total * squares.mean(0)) / total
    return length, scatter, second_order, len(residuals) * residuals.var(ddof=1)


def _parts(rows: Rows, known: Floats) -> Iterator[tuple[str, Statistic]]:
    """The deviations give the shares of the excess error, and the true errors give its size."""
    total = Replicates(rows["true_error"], known).mean
    excess = replace(total, value=total.value - rows["noise"][..., :1])
    length = average(rows["length"])
    # A model that is the regression function has nothing to share out.
    length = replace(length, value=np.where(length.value == 0, 1, length.value))
    variance = excess * (average(rows["scatter"]) / length)
    yield "bias2", excess - variance
    yield "variance", variance
    yield "total", total
