"""Which scheme wins across several generators, and which are as good."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from simlab.core.errors import InputError
from simlab.report.prose import failures
from simlab.summary import summarize

TIE = 0.03  # RMSEs this close are as good as each other
APART = 0.10  # and ones further apart than this are not, however noisy the simulation


@dataclass(frozen=True)
class Ranking:
    """`table` has a row for each scheme, best first, with means over the generators."""

    table: pd.DataFrame
    best: str  # the cheapest of those within TIE of the least RMSE
    ties: list[str]  # the others that the simulation cannot separate from the least
    dissent: dict[str, str]  # generators under which `best` is far from the winner, and that winner
    summary: xr.Dataset  # over generator and estimator


def rank(results: xr.Dataset) -> Ranking:
    """Rank by mean squared error for the true error, relative to each generator's least."""
    results = results.isel(n=0, learner=0, loss=0)
    summary = summarize(results).sel(target="conditional")
    squares = np.square(results.estimate - results.true_error)
    squares = squares.transpose("generator", "estimator", "replicate").values
    usable = np.isfinite(squares).all((0, 2))
    if not usable.any():
        reason = (failures(results) or ["the loss is undefined"])[0]
        raise InputError(f"The learner failed on the simulated data: {reason} Try another learner.")
    labels = results.estimator.values[usable]
    summary = summary.sel(estimator=labels)
    squares = squares[:, usable] + 1e-300
    mse = squares.mean(2)
    relative = squares / mse.min(1)[:, None, None]
    least = relative.mean((0, 2)).argmin()
    relative /= relative[:, least].mean()
    ratio = np.sqrt(relative.mean((0, 2)))
    excess = ratio - 1
    # The delta method for the root of a ratio of means, paired as both saw the same datasets.
    influence = (relative - ratio[:, None] ** 2 * relative[:, [least]]) / (2 * ratio[:, None])
    noise = np.sqrt(influence.var(2).sum(0) / squares.shape[2]) / len(mse)
    fits = results.fits.values[usable]
    best = min(np.flatnonzero(excess <= TIE), key=lambda e: (fits[e], excess[e]))
    tied = excess <= np.clip(2 * noise, TIE, APART)
    lagging = np.sqrt(mse[:, best] / mse.min(1)) > 1 + APART
    winners = zip(results.generator.values[lagging], labels[mse.argmin(1)][lagging], strict=True)
    table = _means(summary).assign(rmse_ratio=ratio, rmse_ratio_mcse=noise, fits=fits)
    table = table.iloc[np.argsort(excess, kind="stable")]
    ties = [str(labels[e]) for e in np.argsort(excess) if tied[e] and e != best]
    return Ranking(table, str(labels[best]), ties, {str(g): str(e) for g, e in winners}, summary)


def _means(summary: xr.Dataset) -> pd.DataFrame:
    columns = {}
    for name in (each for each in ("rmse", "bias", "coverage") if each in summary):
        errors = summary[f"{name}_mcse"] ** 2
        columns[name] = summary[name].mean("generator", skipna=False).values
        columns[f"{name}_mcse"] = errors.sum("generator", skipna=False).values ** 0.5 / len(errors)
    return pd.DataFrame(columns, pd.Index(summary.estimator.values, name="estimator"))
