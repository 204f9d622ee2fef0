"""What choosing a model along a path gains and costs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import xarray as xr

from simlab.core.choice import choose
from simlab.core.errors import InputError, unknown
from simlab.core.layout import SCENARIO
from simlab.core.risk import regret_bias
from simlab.losses import traits
from simlab.summary.cells import Failed, Rows, describe, named, tabulate, variable, was_run
from simlab.summary.paths import (
    COORDINATES,
    candidate_names,
    model_paths,
    named_paths,
    names_at,
    tuned_names,
)
from simlab.summary.sample import Replicates, average
from simlab.summary.statistic import Floats, Statistic

_CENTRED = ("regret", "optimism", "true_error", "best_error", "tuned_estimate")


def select(
    results: xr.Dataset, estimator: str | None = None, family: str | None = None
) -> xr.Dataset:
    """In each replicate, the model on a path that `estimator` scores best; ties go to the simpler.

    Without an estimator, the choices that the `Tuned` learners made. The dimension `family`
    replaces `learner`, unless one family is named. The variables are `chosen` (the complexity),
    `tuned_estimate` (its estimate), `true_error`, `best_error` (the least true error on the path),
    `optimism` (true_error - tuned_estimate) and `regret` (true_error - best_error - regret_bias).
    `regret_bias` is what the luck of the test points adds to that gap, and 0 if there are none.
    For a score such as AUC the greatest is best, and the two differences change sign.
    For one with an ideal, such as the calibration slope, they are of the distances from that.
    A failed fit anywhere on the path makes all of them NaN. On a path of named candidates
    `chosen` is a position, and `chosen_name` gives the name.
    """
    variable(results, "estimate")
    if estimator is None:
        choices = _stored_choices(results)
    else:
        scores = _scores(results, estimator)
        found = model_paths(results)
        if not found:
            raise InputError(
                "Selection needs a complexity path, but these results have none. "
                "Give a learner several values, such as Ridge(alpha=[0.1, 1, 10]). To compare "
                "a chosen model with another, use Difference(Tuned(path), other)."
            )
        truth = results["true_error"]
        noise = results.get("true_error_noise", xr.full_like(truth, np.nan))
        choices = {
            name: _choose(*(each.isel(learner=path) for each in (scores, truth, noise)))
            for name, path in found.items()
            if family not in found or name == family
        }
    if family is not None and family not in choices:
        raise unknown("family to select from", family, choices)
    if names := offered_names(results, estimator):
        for name, each in choices.items():
            each["chosen_name"] = names_at(each["chosen"], names.get(name))
    joined = xr.concat(list(choices.values()), "family", coords="minimal", compat="override")
    joined = joined.assign_coords(family=list(choices))
    joined["optimism"] = badness(joined["true_error"]) - badness(joined["tuned_estimate"])
    gap = badness(joined["true_error"]) - badness(joined["best_error"])
    joined["regret"] = gap - joined["regret_bias"].fillna(0)  # format 1 does not record it
    joined = joined.transpose(*SCENARIO, "family", ..., "replicate", missing_dims="ignore")
    return joined if family is None else joined.sel(family=family)


def summarize_selection(
    results: xr.Dataset,
    estimator: str | None = None,
    family: str | None = None,
    *,
    failed: Failed = "propagate",
) -> xr.Dataset:
    """The mean and the median (`median_*`) of what `select` gives, with MCSEs and flags.

    `frequency`, over a dimension `complexity`, is how often each value is chosen. It is NaN for
    a value off the family's path; for `Tuned` learners it lists the values ever chosen. Named
    candidates go by position, and the coordinate `candidate` names them.
    """
    choices = select(results, estimator, family)
    # A chosen model has no known tail of its own, whatever those on the path have.
    noise = results.drop_vars(["estimate_tail", "true_error_tail"], errors="ignore")
    summary = describe({name: choices[name] for name in _CENTRED}, noise, _centres, failed)
    chosen = choices["chosen"]
    families = choices["family"]
    names = offered_names(results, estimator)
    values, offered = _offered(results, chosen, names, estimator is None)
    run = was_run(results)
    used = run & chosen.notnull() if failed == "drop" else run
    # By position, since a complexity may be infinite.
    places = chosen.copy(data=np.searchsorted(values, chosen.values)).where(chosen.notnull())
    tables = tabulate({"place": places}, used, partial(_frequencies, len(values)), noise)
    if not tables:
        return summary
    table = xr.concat(list(tables.values()), "complexity", coords="minimal", compat="override")
    frequency = named({"frequency": table.where(offered).transpose(..., "complexity")})
    summary = summary.assign(frequency.data_vars).assign_coords(complexity=values)
    if not names:
        return summary
    by_family = (dict(enumerate(names.get(each, []))) for each in np.atleast_1d(families.values))
    labels = np.array([[own.get(value, "") for value in values] for own in by_family], object)
    dims = (*families.dims, "complexity")
    return summary.assign_coords(candidate=(dims, labels.reshape(*families.shape, -1)))


def offered_names(results: xr.Dataset, estimator: str | None) -> dict[str, list[str]]:
    """The candidates of each family that has named ones."""
    if estimator is None:
        return tuned_names(results)
    found = named_paths(results).items()
    return {family: candidate_names(results.isel(learner=path)) for family, path in found}


def _scores(results: xr.Dataset, estimator: str) -> xr.DataArray:
    scores = results["estimate"]
    labels = np.atleast_1d(scores["estimator"].values).tolist()
    if estimator not in labels:
        raise unknown("estimator", estimator, labels)
    return scores.sel(estimator=estimator) if "estimator" in scores.dims else scores


def badness(values: xr.DataArray) -> xr.DataArray:
    """Values on a scale where less is better, by what their coordinates say of each loss."""
    greater, ideal = (
        values[name].variable if name in values.coords else absent
        for name, absent in (("greater_is_better", False), ("ideal", np.nan))
    )
    return xr.apply_ufunc(traits.badness, values, greater, ideal, keep_attrs=False)


def _regret_bias(truth: xr.DataArray, noise: xr.DataArray, chosen: xr.Variable) -> xr.Variable:
    truth = truth.transpose(..., "learner")
    bias = regret_bias(
        truth.values,
        noise.transpose(*truth.dims).values,
        chosen.transpose(*truth.dims[:-1]).values,
        lambda each: badness(truth.copy(data=each)).values,
    )
    return xr.Variable(truth.dims[:-1], bias)


def _choose(scores: xr.DataArray, truth: xr.DataArray, noise: xr.DataArray) -> xr.Dataset:
    nearest = badness(truth).reduce(np.argmin, "learner")  # a NaN counts as the least
    best = nearest.copy(data=truth.variable.isel(learner=nearest.variable).transpose(*nearest.dims))
    errors = badness(scores).variable.transpose(..., "learner")
    complexity = scores["complexity"].variable
    ranks = (complexity * scores["flexibility"].variable).values
    if np.isnan(ranks).any():
        complexity = complexity.copy(data=np.arange(len(ranks), dtype=float))
        ranks = scores["candidate_rank"].values if "candidate_rank" in scores.coords else ranks
    first = xr.Variable(errors.dims[:-1], choose(errors.values, ranks)[0])
    variables = {
        "chosen": complexity.isel(learner=first),
        "tuned_estimate": scores.variable.isel(learner=first),
        "true_error": truth.variable.isel(learner=first),
        "best_error": best.variable,
        "regret_bias": _regret_bias(truth, noise, first),
    }
    choice = xr.Dataset(variables, best.coords)
    choice = choice.where(errors.notnull().all("learner") & best.variable.notnull())
    return choice.drop_vars(["estimator", "kind", "folds", "level"], errors="ignore")


def _stored_choices(results: xr.Dataset) -> dict[str, xr.Dataset]:
    variable(results, "chosen")
    stored = results[["chosen", "tuned_estimate", "true_error", "best_error"]]
    stored["regret_bias"] = results.get("regret_bias", xr.full_like(stored["best_error"], np.nan))
    stored = stored.drop_vars(COORDINATES, errors="ignore")
    if "learner" not in stored.dims:
        stored = stored.expand_dims("learner")
    choices = {str(name): stored.sel(learner=name, drop=True) for name in stored["learner"].values}
    tuned = {name: each for name, each in choices.items() if each["chosen"].notnull().any()}
    if not tuned:
        raise InputError(
            f"None of the learners {list(choices)} made a choice. Keep a Tuned learner whose "
            "fits succeed, or name an estimator that chooses along a path."
        )
    return tuned


def _offered(
    results: xr.Dataset, chosen: xr.DataArray, names: dict[str, list[str]], tuned: bool
) -> tuple[np.ndarray, xr.DataArray]:
    """The values that `chosen` can take, and which family has which."""
    families = chosen["family"]
    own = []
    for family in np.atleast_1d(families.values):
        if family in names:
            own.append(np.arange(len(names[family]), dtype=float))
        elif tuned:
            scaled = chosen.where(~families.isin(list(names))).values
            own.append(np.unique(scaled[~np.isnan(scaled)]))
        else:
            own.append(results["complexity"].values[results["family"].values == family])
    values = np.unique(np.concatenate(own))
    offered = np.reshape([np.isin(values, each) for each in own], (*families.shape, len(values)))
    return values, xr.DataArray(offered, dims=(*families.dims, "complexity"))


def _centres(rows: Rows, known: Floats) -> Iterator[tuple[str, Statistic]]:
    for name in _CENTRED:
        sample = Replicates(rows[name], known)
        yield name, sample.mean
        yield f"median_{name}", sample.quantile(0.5)


def _frequencies(count: int, rows: Rows, _: Floats) -> Iterator[tuple[int, Statistic]]:
    for place in range(count):
        yield place, average(np.where(np.isnan(rows["place"]), np.nan, rows["place"] == place))
