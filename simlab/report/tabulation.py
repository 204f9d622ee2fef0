"""`table`: from a summary Dataset or a DataFrame to a `PrintedTable`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from simlab.core.errors import InputError, unknown, whole
from simlab.core.layout import CELL
from simlab.core.status import Status
from simlab.report.reshaping import pivoted, with_digits
from simlab.report.rounding import plain
from simlab.report.typeset import PrintedColumn, PrintedNumber, PrintedTable
from simlab.summary import summarize
from simlab.summary.measures import ABBREVIATED, reliability
from simlab.summary.targets import title

#: Variables by name, or a map from their names to their headings.
Measures = str | Sequence[str] | Mapping[str, str] | None

_HEADINGS = {
    **ABBREVIATED,
    "n": "n",
    "truth": "True error",
    "bias2": "Squared bias",
    "noise": "Noise",
    "rmse_ratio": "RMSE over the least",
    "truth_median": "Median true error",
    "failures": "Failed",
    "warnings": "Warned",
}
_OURS = {
    *("generator", "learner", "loss", "estimator", "target", "family", "complexity", "quantile"),
    *("truth", "true", "error", "bias", "relative", "variance", "mean", "median", "correlation"),
    *("coverage", "width", "miss", "below", "above", "replicates", "split", "sample", "total"),
    *("share", "regret", "optimism", "best", "tuned", "estimate", "frequency", "single", "within"),
    *("between", "covariance", "fits", "status", "lower", "upper", "rejection"),
}
_TAILS = {"error_q05": (0.05, "Error 5%"), "error_q95": (0.95, "Error 95%")}


def table(
    source: object,
    measures: Measures = None,
    *,
    target: str | None = None,
    columns: str | None = None,
    digits: int | None = None,
) -> PrintedTable:
    """A table of results, of any summary Dataset, or of a DataFrame with `*_mcse` columns.

    By default it shows the true error, bias, SD and RMSE of `summarize`; coverage and width where
    there are intervals; quantiles of the error where tails are heavy; and any failures. Of other
    sources it shows every measure. `target` defaults to "conditional".

    `columns` names a key, such as "estimator", whose labels go across the table instead of down it.
    `digits` fixes the decimals, which otherwise follow each number's Monte Carlo error.
    """
    made = _long(source, measures, target)
    if digits is not None:
        made = with_digits(made, whole("digits", digits, 0))
    return made if columns is None else pivoted(made, columns)


def _long(source: object, measures: Measures, target: str | None) -> PrintedTable:
    if isinstance(source, PrintedTable):
        return source
    if isinstance(source, xr.DataArray):
        source = source.to_dataset(name=source.name or "value")
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "value")
    if isinstance(source, xr.Dataset):
        return _of_dataset(source, measures, target)
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"A table is made from an xarray Dataset or a DataFrame, but got {source!r:.80}. "
            "Return, for example, sl.summarize(results)."
        )
    return _of_frame(source, measures)


def _of_dataset(summary: xr.Dataset, measures: Measures, target: str | None) -> PrintedTable:
    summary = summarize(summary) if "replicate" in summary.dims else summary
    if "estimate" in summary and "status" in summary:
        summary, measures = _estimates(summary, measures)
    if "target" in summary.dims:
        known = summary["target"].values.tolist()
        if target is not None and target not in known:
            raise unknown("target", target, known)
        summary = summary.sel(target=target or known[0])
    if measures is None:
        summary, measures = _usual(summary)
    headings = _headings(measures, [str(name) for name in summary.data_vars])
    beside = [each for name in headings for each in _companions(name, summary) if each in summary]
    kept = summary[[*headings, *beside]]
    scalars = [d for d in CELL if d in kept.coords]
    kept = kept.expand_dims([dim for dim in scalars if not kept[dim].dims])
    order = list(dict.fromkeys([*(d for d in scalars if d in kept.dims), *map(str, kept.dims)]))
    flat = kept.reset_coords(drop=True)
    frame = flat.to_dataframe(order) if order else flat.expand_dims("row").to_dataframe()
    against = title(summary, str(summary["target"].values)) if "target" in summary.coords else None
    note = f"Estimates are compared with {against}." if against else ""
    if summary.attrs.get("failed") == "drop":
        note += " Replicates with failed fits are left out."
    return _of_frame(frame if order else frame.reset_index(drop=True), headings, note.strip())


def _estimates(found: xr.Dataset, measures: Measures) -> tuple[xr.Dataset, Measures]:
    """What `estimate` gives for one dataset, with the status in words where any is not "ok"."""
    names = [str(name) for name in found.data_vars if name not in ("status", "fits")]
    names = [name for name in names if found[name].dims == found["estimate"].dims]
    names += ["fits"] if "fits" in found else []
    names += ["status"] if (found["status"] != Status.OK).any() else []
    words = np.vectorize(lambda code: Status(code).name.lower())(found["status"].values)
    return found.assign(status=(found["status"].dims, words)), measures or names


def _usual(summary: xr.Dataset) -> tuple[xr.Dataset, dict[str, str]]:
    """The measures to show unasked, and the summary with any that had to be derived."""
    counts = [name for name in ("failures", "warnings") if name in summary and summary[name].any()]
    if not all(name in summary for name in ("truth", "bias", "sd", "rmse", "error_quantile")):
        names = [str(name) for name in summary.data_vars]
        names = [name for name in names if f"{name}_mcse" in summary] or names
        fewest = min((summary[name].ndim for name in names), default=0)
        names = [name for name in names if summary[name].ndim == fewest]
        return summary, {name: _heading(name) for name in [*names, *counts]}
    names = ["truth", "bias", "sd", "rmse"]
    flagged = (~summary[_companions(m, summary)[1]] & summary[m].notnull() for m in names)
    heavy = any(flags.any() for flags in flagged)
    names += [name for name in ("coverage", "width", "rejection") if name in summary]
    if heavy:
        names += ["truth_median", "median_error"]
    headings = {name: _heading(name) for name in names}
    for name, (level, heading) in _TAILS.items():
        if heavy and level in summary["quantile"].values:
            at = summary.sel(quantile=level, drop=True)
            parts = {name + end: at["error_quantile" + end] for end in ("", "_mcse", "_reliable")}
            summary = summary.assign(parts)
            headings[name] = heading
    return summary, headings | {name: _heading(name) for name in counts}


def _of_frame(frame: pd.DataFrame, measures: Measures, note: str = "") -> PrintedTable:
    keys = [name for name in frame.index.names if name is not None]
    if not keys and not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.rename_axis([" " * (i + 1) for i in range(frame.index.nlevels)])
    frame = frame.set_axis([_flat(name) for name in frame.columns], axis="columns")
    if not frame.size or not frame.columns.is_unique:
        raise InputError(
            f"A table needs rows, and columns with distinct names, but this has {len(frame)} rows "
            f"and the columns {list(frame.columns)}. Loosen the selection, or rename a column."
        )
    beside = {each for name in frame.columns for each in _companions(name, frame)}
    names = [name for name in frame.columns if name not in beside]
    headings = _headings(names if measures is None else measures, list(frame.columns))
    columns = [
        _labels(str(name).strip(), frame.index.get_level_values(i), key=True)
        for i, name in enumerate(frame.index.names)
        if name is not None
    ]
    if measures is not None:  # text columns still say which row is which
        text = [n for n in names if n not in headings and f"{n}_mcse" not in frame and not keys]
        columns += [_labels(name, pd.Index(frame[name]), key=True) for name in text]
    return PrintedTable([*columns, *(_column(frame, *each) for each in headings.items())], note)


def _column(frame: pd.DataFrame, name: str, heading: str) -> PrintedColumn:
    mcse, reliable = _companions(name, frame)
    if mcse not in frame and not pd.api.types.is_float_dtype(frame[name]):
        return _labels(name, pd.Index(frame[name]), heading=heading)
    values, errors = (
        frame[each].to_numpy(float, na_value=np.nan).tolist()
        if each in frame
        else [np.nan] * len(frame)
        for each in (name, mcse)
    )
    flags = frame[reliable].fillna(False).tolist() if reliable in frame else [True] * len(frame)
    return PrintedColumn(
        name, heading, list(map(PrintedNumber, values, errors, map(bool, flags))), numeric=True
    )


def _labels(
    name: str, values: "pd.Index[Any]", key: bool = False, heading: str = ""
) -> PrintedColumn:
    cells = [
        plain(each, 6) if isinstance(each, float) else "" if each is None else str(each)
        for each in values.tolist()
    ]
    numeric = values.dtype.kind in "iuf"
    return PrintedColumn(name, heading or _heading(name), cells, numeric, key)


def _companions(name: str, source: xr.Dataset | pd.DataFrame) -> tuple[str, str]:
    """The names of a measure's error and flag."""
    flag = f"{name}_reliable"
    return f"{name}_mcse", flag if flag in source else reliability(name)


def _headings(
    measures: str | Sequence[str] | Mapping[str, str], known: list[str]
) -> dict[str, str]:
    names = [measures] if isinstance(measures, str) else list(measures)
    for name in names or [""]:
        if name not in known:
            raise unknown("measure", name, [k for k in known if not k.endswith(("mcse", "able"))])
    return dict(measures) if isinstance(measures, Mapping) else {n: _heading(n) for n in names}


def _heading(name: str) -> str:
    """Simlab's own names read as words; a user's stay as written."""
    words = name.replace("_", " ").capitalize() if _OURS.issuperset(name.split("_")) else name
    return _HEADINGS.get(name, words)


def _flat(name: Hashable) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
