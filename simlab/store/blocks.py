"""Block files: a few seconds of finished work each, named by their checksum."""

import hashlib
import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.core.layout import FORMAT_VERSION
from simlab.store.atomic import writing
from simlab.store.netcdf import require_format

_NAME = re.compile(r"(\d+)-([0-9a-f]{32})\.npz")


@dataclass(frozen=True)
class Record:
    """Some replicates of one scenario. docs/results.md describes `about`."""

    about: dict[str, Any]
    arrays: dict[str, Array]


def listed(folder: Path) -> list[Path]:
    """The block files, oldest first. Other files are none of our business."""
    return sorted((path for path in folder.glob("*.npz") if _NAME.fullmatch(path.name)), key=serial)


def serial(path: Path) -> int:
    return int(path.name.partition("-")[0])


def write(folder: Path, number: int, header: dict[str, Any], records: Sequence[Record]) -> None:
    """Each variable is stored flat, its records end to end, so that small records cost little."""
    flat = defaultdict(list)
    for record in records:
        for name, array in record.arrays.items():
            flat[name].append(array.ravel())
    described = [
        record.about | {"shapes": {name: array.shape for name, array in record.arrays.items()}}
        for record in records
    ]
    text = json.dumps({**header, "format_version": FORMAT_VERSION, "records": described})
    arrays: dict[str, Any] = {name: np.concatenate(parts) for name, parts in flat.items()}
    np.savez(content := io.BytesIO(), header=np.frombuffer(text.encode(), np.uint8), **arrays)
    with writing(folder / f"{number:06}-{_checksum(content.getbuffer())}.npz") as file:
        file.write(content.getbuffer())


def read(path: Path) -> tuple[dict[str, Any], list[Record]] | None:
    """The header and the records, or None if the file is damaged."""
    content = path.read_bytes()
    if _checksum(content) != path.stem.partition("-")[2]:
        return None
    with np.load(io.BytesIO(content), allow_pickle=False) as file:
        flat = dict(file)
    header = json.loads(flat.pop("header").tobytes())
    require_format(header["format_version"], path)
    records = []
    for about in header.pop("records"):
        arrays = {}
        for name, shape in about.pop("shapes").items():
            size = math.prod(shape)
            arrays[name] = flat[name][:size].reshape(shape)
            flat[name] = flat[name][size:]
        records.append(Record(about, arrays))
    return header, records


def _checksum(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
