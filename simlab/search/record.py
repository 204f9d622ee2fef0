"""The trials that a folder holds: one line of JSON each, only ever appended."""

import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np

from simlab.claims import Claim, Finding
from simlab.core.errors import InputError
from simlab.search.trial import Trial, TrialOutcome
from simlab.store.lock import locked

FILE = "trials.jsonl"


class TrialLog:
    """Outcomes by a digest of all that they are known to depend on."""

    def __init__(self, folder: Path, finished: bool = False) -> None:
        self.path = path = folder / FILE
        self.finished = finished
        self.outcomes: dict[str, TrialOutcome] = {}
        self._findings: dict[str, dict[str, Any]] = {}
        stored = path.read_bytes() if path.exists() else b""
        for line in stored.splitlines():
            with suppress(ValueError, TypeError, KeyError):  # a damaged line is computed again
                entry = json.loads(line)
                self.outcomes[entry["key"]] = TrialOutcome(**entry["outcome"])
                if "finding" in entry:
                    self._findings[entry["key"]] = entry["finding"]
        if stored and not stored.endswith(b"\n"):
            self._append("")

    def admit(self, keys: Iterable[str]) -> None:
        """Refuse new trials, if the search should have finished."""
        if self.finished and not all(key in self.outcomes for key in keys):
            raise InputError(
                f"{self.path.parent} does not hold all of this search: it was never finished "
                "there, or has changed since. Use `simlab run` first."
            )

    def finding(self, key: str, claim: Claim) -> Finding | None:
        """That of a confirmation, if the record has it."""
        return Finding.restored(self._findings[key], claim) if key in self._findings else None

    def add(self, key: str, about: dict[str, object], trial: Trial) -> TrialOutcome:
        """Store a new trial, or insist that one computed again agrees. Gives what is stored."""
        outcome = self.outcomes.get(key, trial.outcome)
        if not all(map(_agree, astuple(outcome), astuple(trial.outcome))):
            raise InputError(
                f"A trial in {self.path} does not come out as it was stored, so the claim, "
                "something that the studies read, or a library has changed. Use another folder, "
                "or start again with --fresh, or by deleting that file."
            )
        entry = {"key": key, **about, "outcome": asdict(outcome)}
        if trial.finding and key not in self._findings and not self.finished:
            self._append(json.dumps(entry | {"finding": trial.finding.stored()}, default=str))
        elif key not in self.outcomes:
            self._append(json.dumps(entry, default=str))
        return outcome

    def _append(self, line: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")


def _agree(stored: object, computed: object) -> bool:
    """But for rounding, which differs between machines and releases."""
    if isinstance(stored, float) and isinstance(computed, float):
        return bool(np.isclose(stored, computed, rtol=1e-7, atol=1e-12, equal_nan=True))
    return stored == computed


@contextmanager
def recording(out: str | Path, fresh: bool) -> Iterator[TrialLog]:
    folder = Path(out).expanduser()
    with locked(folder):
        if fresh and (folder / FILE).exists():
            names = (folder / f"earlier-{count}-{FILE}" for count in itertools.count(1))
            (folder / FILE).rename(next(name for name in names if not name.exists()))
        yield TrialLog(folder)
