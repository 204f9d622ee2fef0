"""The xarray layer: applies array statistics to every cell of a result, in bounded memory."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from simlab.core.errors import InputError, unknown
from simlab.core.layout import SCENARIO
from simlab.core.status import Status
from simlab.summary.known import known_shapes, outlier_replicates, with_labels
from simlab.summary.statistic import Flags, Floats, Statistic

Failed = Literal["propagate", "drop"]
Rows = Mapping[str, Floats]
#: Maps arrays of shape (cells, replicates) to statistics under any keys.
Reduction = Callable[[Rows, Floats], Iterable[tuple[Any, Statistic]]]

_CHUNK = 2**16
_REMEDIES = {
    "trained_error": 'Run the study with keep="trained".',
    "repeat_estimate": 'Run the study with keep="repeats".',
    "split_estimate": 'Run the study with keep="splits".',
    "deviation": 'Run the study with keep="decomposition".',
    "lower": "Add an estimator that gives an interval.",
    "p_value": "Add a Difference of two learners, and an interval or a test.",
    "chosen": "Add a Tuned learner, or name an estimator that chooses along a path.",
}


def variable(results: xr.Dataset, name: str) -> xr.DataArray:
    """A per-replicate variable of the results, refused with a remedy if it is absent."""
    _require(results, name)
    return results[name]


def bare_variable(results: xr.Dataset, name: str) -> xr.Variable:
    """The same without coordinates."""
    _require(results, name)
    return results.variables[name]


def _require(results: xr.Dataset, name: str) -> None:
    if not isinstance(results, xr.Dataset) or "replicate" not in results.dims:
        raise InputError(
            "Expected the Dataset that Study.run() returns, with its 'replicate' dimension, but "
            f"got a {type(results).__name__} without one. Pass the results, not a summary."
        )
    if name in results.variables:
        return
    if name in _REMEDIES:
        raise InputError(f"These results have no {name!r}. {_REMEDIES[name]}")
    raise unknown("variable", name, results.data_vars)


def was_run(results: xr.Dataset) -> xr.DataArray:
    """Whether each replicate of each scenario was run."""
    return with_labels(bare_run(results), results)


def bare_run(results: xr.Dataset) -> xr.Variable:
    """The same without coordinates."""
    status = bare_variable(results, "truth_status")
    kept = [dim for dim in status.dims if dim in (*SCENARIO, "replicate")]
    others = tuple(axis for axis, dim in enumerate(status.dims) if dim not in kept)
    return xr.Variable(kept, (status.values != Status.NOT_RUN.value).any(others))


def drops_failures(failed: Failed) -> bool:
    if failed not in ("propagate", "drop"):
        raise unknown("treatment of failed fits", failed, ("propagate", "drop"))
    return failed == "drop"


def tabulate(
    arrays: Mapping[str, xr.DataArray],
    used: xr.DataArray,
    reduction: Reduction,
    results: xr.Dataset,
) -> dict[Any, xr.DataArray]:
    """Each statistic over the cells of the first array, along `field`: value, MCSE and flag.

    Only the `used` replicates count. A cell without any is NaN. The arrays are named after
    variables of the `results`, and each one's known shape (cells, 1) is in the row `name_tail`.
    The reduction's second argument is that of the first array.
    """
    first = next(iter(arrays.values()))
    cells = first.isel(replicate=slice(0)).count("replicate")
    sizes = {**cells.sizes, "replicate": first.sizes["replicate"]}
    views = {name: _view(array, sizes) for name, array in arrays.items()}
    shapes = {
        f"{name}_tail": _view(shape, {**sizes, "replicate": 1})
        for name, shape in _shapes(arrays, used, results).items()
    }
    known = next(iter(shapes.values()))
    blank = {name: np.full((1, 1), np.nan) for name in [*views, *shapes]}
    keys = [key for key, _ in reduction(blank, np.array(0.0))]
    tables = {key: np.full((3, cells.size), np.nan) for key in keys}
    for rows, columns in _batches(_view(used, sizes)):
        index = np.unravel_index(rows, known.shape[:-1])
        batch = {name: _finite(view[index][:, columns]) for name, view in views.items()}
        batch |= {name: view[index] for name, view in shapes.items()}
        # Squares of astronomically large errors may overflow; they come out as unreliable.
        with np.errstate(over="ignore", invalid="ignore"):
            for key, statistic in reduction(batch, known[index]):
                mcse = statistic.mcse
                reliable = statistic.reliable & np.isfinite(mcse)
                tables[key][:, rows] = statistic.value[:, 0], mcse[:, 0], reliable[:, 0]
    layout = cells.expand_dims(field=3)
    return {key: layout.copy(False, table.reshape(layout.shape)) for key, table in tables.items()}


def _shapes(
    arrays: Mapping[str, xr.DataArray], used: xr.DataArray, results: xr.Dataset
) -> dict[str, xr.DataArray]:
    shapes = {name: known_shapes(results, name) for name in arrays}
    if not (fewest := outlier_replicates(results)).any():
        return shapes
    # Until its outliers have turned up, a tail may have any shape.
    seen = used.sum("replicate").reset_coords(drop=True) >= fewest
    return {name: shape.where(seen | (shape < 0), np.inf) for name, shape in shapes.items()}


def named(tables: Mapping[str, xr.DataArray]) -> xr.Dataset:
    """One Dataset with `name`, `name_mcse` and `name_reliable` for each table."""
    variables: dict[str, xr.Variable] = {}
    for name, table in tables.items():
        value, mcse, flag = table.variable.transpose("field", ...)
        variables |= {name: value, f"{name}_mcse": mcse, f"{name}_reliable": flag == 1}
    coords = {name: c for table in tables.values() for name, c in table.coords.variables.items()}
    # A generator's setting may be called as a measure is.
    coords = {f"generator_{name}" if name in variables else name: c for name, c in coords.items()}
    return xr.Dataset(variables, coords)


def describe(
    arrays: Mapping[str, xr.DataArray], results: xr.Dataset, reduction: Reduction, failed: Failed
) -> xr.Dataset:
    """The named statistics of `arrays`, with counts. The first array is NaN where a fit failed."""
    run = was_run(results)
    sound = xr.ufuncs.isfinite(next(iter(arrays.values())))
    used = run & sound if drops_failures(failed) else run
    failures = (~sound & run).sum("replicate")
    replicates = run.sum("replicate").broadcast_like(failures)
    tables = tabulate(arrays, used, reduction, results)
    return named(tables).assign(failures=failures.variable, replicates=replicates.variable)


def _view(array: xr.DataArray, sizes: Mapping[Hashable, int]) -> NDArray[Any]:
    """`array` broadcast without a copy, behind an axis that gives a lone cell an index."""
    shape = [array.sizes.get(dim, 1) for dim in sizes]
    values = array.variable.transpose(*sizes, missing_dims="ignore").values.reshape(shape)
    return np.broadcast_to(values, (1, *sizes.values()))


def _finite(values: NDArray[Any]) -> Floats:
    return np.ascontiguousarray(np.where(np.isfinite(values), values, np.nan), dtype=float)


def _batches(used: Flags) -> Iterator[tuple[list[int], slice | Flags]]:
    """Groups of cells that use the same replicates, each small enough for the processor's cache."""
    count = used.shape[-1]
    cells = int(np.prod(used.shape[:-1]))
    step = max(1, 16 * _CHUNK // max(count, 1))
    for start in range(0, cells, step):
        masks = used[np.unravel_index(np.arange(start, min(start + step, cells)), used.shape[:-1])]
        groups: dict[bytes, list[int]] = {}
        for row, packed in enumerate(np.packbits(masks, axis=-1), start):
            groups.setdefault(packed.tobytes(), []).append(row)
        for rows in groups.values():
            mask = masks[rows[0] - start]
            if length := int(mask.sum()):
                size = max(1, _CHUNK // length)
                columns = slice(length) if mask[:length].all() else mask
                yield from ((rows[i : i + size], columns) for i in range(0, len(rows), size))
