"""results.nc. It goes through a Python file, so HDF5 takes no lock, which would fail on NFS."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np
import xarray as xr

from simlab.core.errors import InputError
from simlab.core.layout import FORMAT_VERSION, VARIABLES
from simlab.core.status import Status
from simlab.store.atomic import Unfailing, writing
from simlab.store.seal import is_sealed, seal, try_elsewhere

RESULTS = "results.nc"
PREVIOUS = "results.previous.nc"  # the last results, while a changed study runs
_CHUNK = 2**17  # values under one checksum


def save(results: xr.Dataset, path: str | Path) -> None:
    """Write results to a file, atomically and with checksums."""
    plain = results.drop_encoding()  # a stale one cuts labels short and rounds numbers
    encoding = {
        name: {"fletcher32": True, "chunksizes": _chunks(variable.shape), "_FillValue": None}
        for name, variable in plain.variables.items()
        if variable.dtype.kind in "fi" and variable.ndim and variable.size
    }
    with writing(Path(path)) as file:
        target = Unfailing(file)
        # `to_netcdf` would ask any open Dask client for a lock, which takes only a file's name.
        with h5netcdf.File(target, "w") as netcdf:
            plain.dump_to_store(xr.backends.H5NetCDFStore(netcdf, mode="w"), encoding=encoding)
        if target.error:
            raise target.error
        seal(file)


def load(path: str | Path) -> xr.Dataset:
    """Stored results, wholly in memory, from their file or from the folder of a run."""
    path = Path(path)
    path = path / RESULTS if path.is_dir() else path
    if not path.exists():
        begun = (path.parent / "blocks").is_dir() or path.with_name(PREVIOUS).exists()
        remedy = "Its run has not finished: run it again to resume" if begun else "Run the study"
        raise InputError(f"{path} does not exist. {remedy}.")
    with _opened(path) as stored:
        results = stored.load().drop_encoding()
    results.set_close(None)
    return results


def stored_study(path: Path) -> tuple[dict[str, Any], dict[str, str]] | None:
    """The specification and versions in a results file, or None if there are none to be read."""
    try:
        with _opened(path) as stored:
            return json.loads(stored.attrs["specification"]), json.loads(stored.attrs["versions"])
    except InputError:
        return None


def is_within(path: Path, results: xr.Dataset) -> bool:
    """Whether every simulated number in the file is also in `results`, under the same labels."""
    try:
        with _opened(path) as old:
            if not set(old.data_vars) <= {*results.data_vars, "stopped"}:  # the user's additions
                return False
            names = [name for name in old.data_vars if "replicate" in old[name].dims]
            if not set(names) <= set(VARIABLES) & set(results.data_vars):
                return False
            places = {
                dim: results.get_index(dim).get_indexer(old.get_index(dim)) for dim in old.dims
            }
            return all((at >= 0).all() for at in places.values()) and all(
                _agrees(old.variables[name], results.variables[name], places) for name in names
            )
    except InputError:
        return False


def _agrees(old: xr.Variable, new: xr.Variable, places: dict[Any, Any]) -> bool:
    """Compares a chunk at a time, so that memory stays bounded."""
    steps = zip(old.shape, _chunks(old.shape), strict=True)
    for at in product(*([slice(i, i + step) for i in range(0, n, step)] for n, step in steps)):
        was = old[at].values
        now = new.values[np.ix_(*(places[d][s] for d, s in zip(old.dims, at, strict=True)))]
        absent = np.isnan(was) if was.dtype.kind == "f" else was == Status.NOT_RUN
        if not (absent | (was == now)).all():
            return False
    return True


@contextmanager
def _opened(path: Path) -> Iterator[xr.Dataset]:
    try:
        with path.open("rb") as file:
            if not is_sealed(file):
                try_elsewhere(path)
            file.seek(0)
            with xr.open_dataset(file, engine="h5netcdf") as stored:
                require_format(stored.attrs.get("format_version"), path)
                yield stored
    except (InputError, PermissionError):
        raise
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged, or is not a results file ({error!s:.100}). Run the study "
            "again with the same output folder to rebuild it."
        ) from error


def require_format(version: object, path: Path) -> None:
    if not isinstance(version, int | np.integer):
        raise InputError(f"{path} has no format_version, so simlab did not write it.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, but this simlab reads up to {FORMAT_VERSION}. "
            "Upgrade simlab."
        )


def _chunks(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Contiguous chunks of nearly equal size, since HDF5 stores the last one at full size."""
    room = _CHUNK
    chunks = []
    for length in reversed(shape):
        pieces = -(-length // max(1, room))
        chunks.append(-(-length // pieces))
        room //= length
    return tuple(reversed(chunks))
