"""Recognising a study's components in results from another Python, or from format 1."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from simlab.core.component import Component
from simlab.core.identity.definition import Definition
from simlab.core.identity.seed_key import digest
from simlab.core.versions import versions
from simlab.engine.design import Design

KINDS = ("generators", "learners", "losses", "estimators")
Entry = dict[str, Any]  # of a component in a specification


def identities(entries: Mapping[str, Entry]) -> dict[str, str]:
    """Components that look alike may differ in a way that we cannot see: labels part them."""
    ids = {label: _identity(entry) for label, entry in entries.items()}
    counts = Counter(ids.values())
    return {label: id_ if counts[id_] == 1 else digest([id_, label]) for label, id_ in ids.items()}


def _identity(entry: Entry) -> str:
    return str(entry.get("fingerprint") or digest(entry["definition"]))  # the latter in format 1


class Matcher:
    """Restates stored components in the study's own terms, wherever they are the same."""

    def __init__(self, design: Design, specification: Mapping[str, Any]) -> None:
        methods = design.methods
        parts = design.generators, methods.learners, methods.losses, methods.estimators
        self.components: dict[str, Mapping[str, Component]] = dict(zip(KINDS, parts, strict=True))
        self.specification = specification
        self.ids = {kind: identities(specification[kind]) for kind in KINDS}
        self._labels: dict[str, dict[str, list[str]]] = {kind: {} for kind in KINDS}
        for kind in KINDS:
            for label, entry in specification[kind].items():
                for name in filter(None, (entry["fingerprint"], entry["portable"])):
                    self._labels[kind].setdefault(name, []).append(label)

    def restated(
        self, stored: Mapping[str, Any], build: Mapping[str, str]
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """A specification or a block's header, and what the ids in its records have become.

        `build` has the versions under which it was written.
        """
        restated = dict(stored)
        ids = {}
        for kind in KINDS:
            restated[kind] = {}
            for label, entry in stored[kind].items():
                if (match := self._match(kind, label, entry, build)) is None:
                    restated[kind][label] = self._unmatched(entry)
                    continue
                now = self.specification[kind][match]
                old = _identity(entry)
                restated[kind][label] = now | {"text": entry["text"]}
                ids[old] = now["fingerprint"]
                ids[digest([old, label])] = digest([now["fingerprint"], label])
        return restated, ids

    def _match(self, kind: str, label: str, entry: Entry, build: Mapping[str, str]) -> str | None:
        other_python = _minor(build["python"]) != _minor(versions()["python"])
        if "fingerprint" not in entry:
            old = entry["definition"]
            known = self._format_1[kind]
            same = [each for each in known if known[each] == old]
            ignored = {"code", "digest"} if other_python else set()
            upgraded = build["scikit-learn"] != versions()["scikit-learn"]
            if label in known and _alike(old, known[label], ignored, upgraded):
                return label
            return same[0] if same else None
        for name in (entry["fingerprint"], entry["portable"]):
            if same := self._labels[kind].get(name, []):
                return label if label in same else same[0]
        # Without the source, only the recheck can compare code across versions of Python.
        now = self.specification[kind].get(label)
        if other_python and now and not (entry["portable"] and now["portable"]):
            return label if entry["without_code"] == now["without_code"] else None
        return None

    def _unmatched(self, entry: Entry) -> Entry:
        if "fingerprint" in entry:
            return entry
        kept = {"text": entry["text"], "fingerprint": _identity(entry), "from_format_1": True}
        if family := entry.get("without_path"):
            kept["without_path"] = self._families.get(family, family)
        return kept

    @cached_property
    def _format_1(self) -> dict[str, dict[str, Any]]:
        """The study's components as format 1 would have stored them."""
        defined = {
            kind: {label: Definition().define(each) for label, each in components.items()}
            for kind, components in self.components.items()
        }
        return dict(json.loads(json.dumps(defined)))

    @cached_property
    def _families(self) -> dict[str, str]:
        """From each learner's `without_path` in format 1 to the present one."""
        entries = self.specification["learners"]
        return {
            digest(Definition(path=False).define(learner)): entries[label]["without_path"]
            for label, learner in self.components["learners"].items()
        }


def _minor(version: str) -> list[str]:
    return version.split(".")[:2]


def _alike(old: Any, new: Any, ignored: set[str], upgraded: bool, in_model: bool = False) -> bool:
    """Equal but for digests of code, and for options that an `upgraded` model gained or lost."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = zip(old, new, strict=True)
        return all(_alike(*pair, ignored, upgraded, in_model) for pair in pairs)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new)
    if old.keys() != new.keys() and not (upgraded and in_model and "class" in old):
        return False
    compared = old.keys() & new.keys()
    if "length" not in old:  # there, the digest is of values
        compared -= ignored
    return all(
        _alike(old[key], new[key], ignored, upgraded, in_model or key in ("model", "cv"))
        for key in compared
    )
