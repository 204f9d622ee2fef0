"""Where an estimate's variance comes from: the split, the sample, and correlated losses."""

from collections.abc import Iterator

import xarray as xr

from simlab.summary.cells import Failed, Rows, describe, variable
from simlab.summary.sample import Replicates, average
from simlab.summary.statistic import Floats, Statistic


def split_variance(results: xr.Dataset, *, failed: Failed = "propagate") -> xr.Dataset:
    """The variance of a single repeat's estimate, `total`, as `split` + `sample`.

    `split` is E Var(estimate | dataset), which repeating averages away; `sample` is
    Var E(estimate | dataset), which it does not; `split_share` is split/total. The estimate of
    `sample` is unbiased, so it can be negative. Needs `keep="repeats"`; NaN below two repeats.
    """
    return describe(repeat_terms(results), results, repeat_parts, failed)


def variance_components(results: xr.Dataset, *, failed: Failed = "propagate") -> xr.Dataset:
    """Bengio and Grandvalet's parts of the variance of K-fold, `total` = their sum.

    With folds of m_k rows and h = sum(m_k^2)/n^2: `single` = `loss_variance`/n,
    `within` = (h - 1/n) `within_covariance` and `between` = (1 - h) `between_covariance`, the
    covariances being those of two rows' losses in the same fold and in different folds.
    Needs `keep="splits"`; NaN unless the test sets partition the rows once.
    """
    return describe(fold_terms(results), results, fold_parts, failed)


def repeat_terms(results: xr.Dataset) -> dict[str, xr.DataArray]:
    """Per replicate: the mean and the variance of the repeats, and the variance of that mean."""
    repeats = variable(results, "repeat_estimate")
    estimate = results["estimate"]
    count = repeats.count("repeat")
    count = count.where((count > 1) & estimate.notnull())
    mean = repeats.sum("repeat") / count
    scatter = ((repeats - mean) ** 2).sum("repeat") / (count - 1)
    return {"estimate": estimate, "mean": mean, "scatter": scatter, "noise": scatter / count}


def repeat_parts(rows: Rows, known: Floats) -> Iterator[tuple[str, Statistic]]:
    """The statistics of `split_variance`, from `repeat_terms`."""
    split = Replicates(rows["scatter"] ** 0.5, known).mean_square
    sample = Replicates(rows["mean"], known).variance - average(rows["noise"])
    yield "split", split
    yield "sample", sample
    yield "total", split + sample
    yield "split_share", split / (split + sample)


def fold_terms(results: xr.Dataset) -> dict[str, xr.DataArray]:
    """Per replicate: sums over the folds, about that replicate's own pooled mean."""
    means = variable(results, "split_estimate")
    estimate = results["estimate"]
    sizes = results["split_size"]
    rows = sizes.sum("split")
    folded = (rows == results["n"]) & (sizes.count("split") > 1) & estimate.notnull()
    if "repeats" in results:  # test sets of separate repeats overlap, whatever their sizes
        folded &= results["repeats"] == 1
    elif "folds" in results.coords:  # results of format 1 do not record their repeats
        folded &= results["folds"].notnull()
    folded &= means.count("split") == sizes.count("split")
    weights = sizes / rows.where(folded)

    def total(terms: xr.DataArray) -> xr.DataArray:
        return terms.sum("split").where(folded)

    mean = total(weights * means)
    offsets = means - mean
    return {
        "estimate": estimate,
        "mean": mean,
        "rows": rows.where(folded),
        "scatter": total(weights * (results["split_variance"] + offsets**2)),
        "squares": total((weights * offsets) ** 2),
        "weighted_offset": total(weights**2 * offsets),
        "concentration": total(weights**2),
    }


def fold_parts(rows: Rows, known: Floats) -> Iterator[tuple[str, Statistic]]:
    """The statistics of `variance_components`, from `fold_terms`."""
    mean = Replicates(rows["mean"], known)
    n = rows["rows"][..., :1]
    concentration = average(rows["concentration"]).value
    loss_variance = mean.like(rows["scatter"] ** 0.5).mean_square + mean.variance
    single = loss_variance.scaled(1 / n)
    # Recentres each fold's squared offset from the replicate's mean to the mean of all replicates.
    shift = mean.like(2 * rows["weighted_offset"] + rows["concentration"] * mean.deviations)
    same_fold = average(rows["squares"]) + mean.covariance(shift).scaled(mean.unbiasing)
    within = same_fold - single
    between = mean.variance - same_fold
    yield "single", single
    yield "within", within
    yield "between", between
    yield "total", mean.variance
    yield "loss_variance", loss_variance
    pairs = concentration - 1 / n
    pairs[pairs * n < 1e-9] = float("nan")  # leave-one-out has no two rows in a fold
    yield "within_covariance", within.scaled(1 / pairs)
    yield "between_covariance", between.scaled(1 / (1 - concentration))
