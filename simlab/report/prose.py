"""A methods section, written from what the results record about themselves."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from simlab import estimators, generators, learners
from simlab.core.component import text
from simlab.core.text import count, series
from simlab.report.rounding import plain
from simlab.summary.cells import variable


class Paragraph(NamedTuple):
    """A run-in heading, its text, and a list that follows."""

    heading: str
    text: str
    items: tuple[str, ...] = ()


def methods(results: xr.Dataset) -> list[Paragraph]:
    """Aims, data-generating mechanisms, estimands, methods and performance measures (ADEMP).

    The headings are those of Morris, White and Crowther (2019), Statistics in Medicine, Table 1.
    Any failures and the software follow them.
    """
    variable(results, "estimate")
    specification = json.loads(results.attrs["specification"])
    versions = json.loads(results.attrs["versions"])
    listed = {
        kind: _components(specification[kind], results, dim) for kind, dim in _DIMENSIONS.items()
    }
    compared = (
        *(f"Learner: {item}" for item in listed["learners"]),
        *(f"Estimator: {item}" for item in listed["estimators"]),
    )
    return [
        Paragraph("Aims", _aims(results)),
        Paragraph(
            "Data-generating mechanisms", _design(results, specification), listed["generators"]
        ),
        Paragraph(
            "Estimands",
            _truth(results, specification),
            tuple(f"Loss: {item}" for item in listed["losses"]),
        ),
        Paragraph(
            "Methods",
            "Every learner and estimator saw the same datasets, so comparisons are paired.",
            compared,
        ),
        Paragraph("Performance measures", _measures(results)),
        *([Paragraph("Failed fits", "", tuple(failed))] if (failed := failures(results)) else []),
        Paragraph("Software", series(f"{name} {v}" for name, v in versions.items()) + "."),
    ]


def failures(results: xr.Dataset) -> list[str]:
    """Each reason for which fits failed, with where and how often, most frequent first."""
    recorded = json.loads(results.attrs.get("failures", "[]"))
    return [
        f"{each['learner']} on {each['generator']} at n = {each['n']}, in {each['count']:,} of the "
        f"replicates (the first is {each['replicate']}): {each['reason']}"
        for each in sorted(recorded, key=lambda each: -each["count"])
    ]


_BUILT_IN: dict[object, Any] = {
    name: kind
    for module in (generators, learners, estimators)
    for name, kind in inspect.getmembers(module, is_dataclass)
}
_DIMENSIONS = {
    "generators": "generator",
    "learners": "family",
    "losses": "loss",
    "estimators": "estimator",
}


def _aims(results: xr.Dataset) -> str:
    estimators = count(results["estimator"].size, "estimator")
    models = count(results["learner"].size, "model")
    scenarios = count(results["generator"].size * results["n"].size, "scenario")
    intervals = ", and how often the intervals cover it" if "lower" in results else ""
    return (
        f"To measure how closely {estimators} can estimate the true error of {models}{intervals}, "
        f"in {scenarios}."
    )


def _measures(results: xr.Dataset) -> str:
    sentences = [
        "Bias is the mean of estimate minus true error, RMSE is the root mean square of that "
        "difference, and SD is the standard deviation of the estimate."
    ]
    if "lower" in results:
        sentences.append("Coverage is the share of intervals that contain the true error.")
    if "p_value" in results:
        sentences.append("The rejection rate is the share of tests that reject at their level.")
    if "deviation" in results:
        sentences.append(
            "A model's own squared bias and variance are those of its prediction at x, over the "
            "datasets, averaged over x."
        )
    sentences.append(
        "Monte Carlo standard errors pair each estimate with its own dataset's true error, and do "
        "not assume normality."
    )
    return " ".join(sentences)


def _design(results: xr.Dataset, specification: Mapping[str, Any]) -> str:
    least, most = int(results["replicates"].min()), int(results["replicates"].max())
    drawn = f"{most:,}" if least == most else f"between {least:,} and {most:,}"
    sizes = series(f"{n:,}" for n in np.atleast_1d(results["n"].values))
    design = (
        f"We drew {drawn} independent datasets from each generator at n = {sizes}, with seed "
        f"{specification['seed']}."
    )
    if precision := specification.get("precision"):
        design += (
            " A scenario stopped once the Monte Carlo standard error of every bias was at most "
            f"{precision:g}, or at {specification['replicates']:,} datasets."
        )
    return design


def _components(described: Mapping[str, Any], results: xr.Dataset, dim: str) -> tuple[str, ...]:
    """One item for each kind of component, so that five K-folds share one description."""
    labels = set(np.atleast_1d(results[dim].values).tolist())
    kinds: dict[str, list[str]] = {}
    for label, each in described.items():
        # A path's family has no label of its own when the learners came as a list.
        if label in labels or dim == "family":
            call = _with_defaults(each)
            shown = f'"{label}"' if "=" in label else label
            name = call if label == each["text"] else f"{shown} = {call}"
            units = _units(results, label) if dim == "estimator" else ""
            kinds.setdefault(each["summary"] + units, []).append(name)
    return tuple(f"{'; '.join(names)}. {summary}".strip() for summary, names in kinds.items())


def _units(results: xr.Dataset, estimator: str) -> str:
    """What an estimator does with the groups, if the data have any."""
    if "groups" not in results:
        return ""
    groups = results["groups"]
    groups = groups.sel(estimator=estimator) if "estimator" in groups.dims else groups
    where = "Here" if groups.notnull().all() else "Where the data have groups,"
    if (groups > 0).any():
        return f" {where} the units are whole groups, whose rows stay together."
    return f" {where} the units are single rows, whatever their group." if groups.count() else ""


def _with_defaults(described: Mapping[str, Any]) -> str:
    """A call that spells out numeric defaults too: HoldOut() does not say that it trains on 70%."""
    call = str(described["text"])
    given = described["definition"]
    kind = _BUILT_IN.get(given.get("class")) if isinstance(given, dict) else None
    if kind is None or not call.startswith(f"{kind.__name__}("):
        return call
    shown = {*given, kind.path_field} if issubclass(kind, learners.Learner) else {*given}
    defaults = [
        f"{field.name}={text(field.default)}"
        for field in fields(kind)
        if field.init and not field.kw_only and field.name not in shown
        if type(field.default) in (int, float, tuple)
    ]
    return ", ".join([call[:-1], *defaults]).replace("(, ", "(", 1) + ")"


def _truth(results: xr.Dataset, specification: Mapping[str, Any]) -> str:
    method = results["truth_method"]
    ways = {
        "closed_form": "exactly",
        "quadrature": "by quadrature",
        "monte_carlo": "by Monte Carlo",
    }
    clauses = []
    for name, way in ways.items():
        if not (used := method == name).any():
            continue
        clause = way if used.all() else f"{way} in {int(used.sum())} of {used.size} settings"
        errors = results["true_error_se"].where(used).values
        if name != "closed_form" and np.isfinite(errors).any():
            typical = float(np.median(errors[np.isfinite(errors)]))
            size = f"of {plain(typical, 1)}" if typical > 1e-12 else "below 1e-12"
            error = "standard error" if name == "monte_carlo" else "error"
            clause += f" (with a median {error} {size})"
        clauses.append(clause)
    computed = f"It was computed {series(clauses)}." if clauses else "It could not be computed."
    if (method == "monte_carlo").any():
        computed += (
            f" Each dataset had {specification['test_points']:,} new test points, unless its "
            "generator returned its own."
        )
    return (
        "The true error is the expected loss of the model fitted to all n rows. "
        f"{_deployments(results, specification['generators'])}{computed}"
    )


def _deployments(results: xr.Dataset, generators: Mapping[str, Any]) -> str:
    """The rows that the truth is taken on. Results of format 1 do not record them."""
    alike: dict[str, list[str]] = {}
    for label in np.atleast_1d(results["generator"].values).tolist():
        places = generators.get(label, {}).get("deployments", {}).items()
        if rows := [f'{rows} (the target "{name}")' if name else rows for name, rows in places]:
            text = rows[0] + (f", and beside that on {series(rows[1:])}" if rows[1:] else "")
            alike.setdefault(text, []).append(label)
    if len(alike) == 1:
        return f"It is taken on {next(iter(alike))}. "
    return "".join(f"For {series(own)} it is taken on {text}. " for text, own in alike.items())
