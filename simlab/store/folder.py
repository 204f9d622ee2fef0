"""A run's output folder: resuming from it, adding to it, and never losing what it holds."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import xarray as xr

from simlab.core.errors import InputError
from simlab.core.text import abridged
from simlab.core.versions import versions
from simlab.engine.measurements import Measurements
from simlab.store import blocks
from simlab.store.arithmetic import arithmetic
from simlab.store.atomic import UNFINISHED
from simlab.store.changes import History
from simlab.store.cube import Cube, Index, Part
from simlab.store.lock import locked
from simlab.store.matching import KINDS, Matcher
from simlab.store.netcdf import PREVIOUS, RESULTS, is_within, save, stored_study
from simlab.store.records import Translator, renamed

INTERVAL = 1.0  # the fewest seconds between blocks
_RELABEL = " To recompute only an edited component, give it a new label, as a key in a dict."
_log = logging.getLogger("simlab")
#: Says what in the cube no longer gives its numbers, given whether this machine computed them.
Recheck = Callable[[bool], list[str]]


def computed_here(header: Mapping[str, Any]) -> bool:
    """Whether a block comes from this kind of processor, and from these libraries."""
    return bool(header.get("arithmetic") == arithmetic() and header["versions"] == versions())


@contextmanager
def opened(path: Path, cube: Cube, fresh: bool, recheck: Recheck) -> Iterator["Folder"]:
    """Lock the folder and fill the cube from it. Finished work is written however the run ends."""
    with locked(path):
        (path / "blocks").mkdir(exist_ok=True)
        folder = Folder(path, cube)
        folder.begin(fresh, recheck)
        try:
            yield folder
        finally:
            folder.flush()


class Folder:
    def __init__(self, path: Path, cube: Cube) -> None:
        self.path = path
        self.blocks = path / "blocks"
        self.cube = cube
        self.translator = Translator(cube)
        self._waiting: list[blocks.Record] = []
        self.matcher = Matcher(cube.design, cube.specification)
        self.arithmetic: str | None = arithmetic()  # None when other machines do the work
        self._same_arithmetic = True  # behind every restored block
        self._format_1: list[Path] = []
        self._builds: list[dict[str, str]] = []  # other library versions behind restored blocks
        self._written = time.monotonic()
        self._serial = 0

    def begin(self, fresh: bool, recheck: Recheck) -> None:
        results = self.path / RESULTS
        previous = self.path / PREVIOUS
        for folder in (self.path, self.blocks):
            for unfinished in folder.glob(f".*{UNFINISHED}"):
                unfinished.unlink()
        if fresh:
            self._set_aside(results, previous, *blocks.listed(self.blocks))
            return
        history = History()
        if stored := stored_study(results):
            history.add(self.matcher.restated(*stored)[0])
        self._restore(history)
        if changes := list(history.changes(self.cube.specification)):
            raise self._stale(changes, _RELABEL)
        if changes := recheck(self._same_arithmetic):
            raise self._stale(changes)
        self._migrate()
        current = stored and stored[0] == json.loads(json.dumps(self.cube.specification))
        if results.exists() and not stored:
            _log.warning(f"{results} is damaged, or is not simlab's. A new one takes its place.")
            self._set_aside(results)
        elif results.exists() and not current:
            self._set_aside(previous)
            results.replace(previous)  # or an interrupted run would leave it looking current
        for build in self._builds:
            moved = [
                f"{k} {v} (now {versions().get(k)})" for k, v in build.items() - versions().items()
            ]
            _log.warning(
                f"Some results in {self.path} were computed with {', '.join(sorted(moved))}. "
                "Those that were checked are unchanged. fresh=True or --fresh recomputes them all."
            )

    def _restore(self, history: History) -> None:
        for path in blocks.listed(self.blocks):
            self._serial = blocks.serial(path)
            if (content := blocks.read(path)) is None:
                _log.warning(f"The block {path} is damaged. Its replicates will be recomputed.")
                path.replace(path.with_suffix(".damaged"))
                continue
            header, records = self._restated(*content)
            history.add(header)
            if header["format_version"] == 1:
                self._format_1.append(path)
            used = [self.translator.restore(record) for record in records]
            if any(used):
                self._same_arithmetic &= computed_here(header)
                if header["versions"] not in (versions(), *self._builds):
                    self._builds.append(header["versions"])

    def _restated(
        self, header: dict[str, Any], records: list[blocks.Record]
    ) -> tuple[dict[str, Any], list[blocks.Record]]:
        header, ids = self.matcher.restated(header, header["versions"])
        return header, [renamed(record, ids) for record in records]

    def _migrate(self) -> None:
        """Rewrite blocks of format 1, which hold in clear the values that the user's code reads."""
        for path in self._format_1:
            if (content := blocks.read(path)) is None:
                continue
            header, records = self._restated(*content)
            if any("from_format_1" in entry for kind in KINDS for entry in header[kind].values()):
                _log.warning(
                    f"{path} stays in format 1, since it has components that this study lacks. "
                    "It holds in clear the values that their code reads."
                )
                continue
            del header["canaries"]
            blocks.write(self.blocks, blocks.serial(path), header, records)
            path.unlink()

    def _stale(self, changes: list[str], advice: str = "") -> InputError:
        return InputError(
            f"The results in {self.path} belong to a different study:\n"
            + "".join(f"  - {change}\n" for change in abridged(changes, 5))
            + "Undo the change, choose another output folder, or start afresh with fresh=True or "
            "--fresh, which keeps the old results aside." + advice
        )

    def add(self, scenario: Index, part: Part, start: int, measured: Measurements) -> None:
        self._waiting.append(self.translator.record(scenario, part, start, measured))
        self.tick()

    def tick(self) -> None:
        if time.monotonic() - self._written >= INTERVAL:
            self.flush()

    def flush(self) -> None:
        if not (records := self._waiting):
            return
        design = self.cube.design
        components = self.translator.components(records)
        header: dict[str, Any] = {"seed": design.seed, "test_points": design.test_points}
        header |= components | {"versions": versions(), "arithmetic": self.arithmetic}
        self._serial += 1
        blocks.write(self.blocks, self._serial, header, records)
        self._waiting = []
        self._written = time.monotonic()

    def finish(self, results: xr.Dataset) -> None:
        """Write results.nc. An older one is dropped only if the new one has all its numbers."""
        self.flush()
        if self._builds:
            results.attrs["earlier_versions"] = json.dumps(self._builds)
        older = [self.path / name for name in (RESULTS, PREVIOUS)]
        self._set_aside(*(old for old in older if old.exists() and not is_within(old, results)))
        save(results, self.path / RESULTS)
        (self.path / PREVIOUS).unlink(missing_ok=True)

    def _set_aside(self, *paths: Path) -> None:
        if not (found := [path for path in paths if path.exists()]):
            return
        home = next(p for i in count(1) if not (p := self.path / "earlier" / str(i)).exists())
        for path in found:
            target = home / path.relative_to(self.path)
            if path.name == PREVIOUS and not (home / RESULTS).exists():
                target = home / RESULTS
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
        _log.warning(f"The earlier results in {self.path} are kept in {home}.")
