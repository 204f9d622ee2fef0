"""Between a study, which knows components by label, and records, which know their fingerprints."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simlab.core.layout import VARIABLES
from simlab.engine.measurements import Measurements
from simlab.store.blocks import Record
from simlab.store.cube import Cube, Index, Part
from simlab.store.matching import KINDS, identities


class Translator:
    """Matches by fingerprint, so that reordering or relabelling components costs no work."""

    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self.generators = list(cube.design.generators)
        self.ids = {kind: identities(cube.specification[kind]) for kind in KINDS}
        self.labels = {kind: {v: k for k, v in ids.items()} for kind, ids in self.ids.items()}
        self._place = {self.ids["generators"][label]: g for g, label in enumerate(self.generators)}

    def record(self, scenario: Index, part: Part, start: int, measured: Measurements) -> Record:
        ids = self.ids
        design = self.cube.design
        about = {
            "generators": [ids["generators"][self.generators[scenario[0]]]],
            "learners": [ids["learners"][label] for label in part.learners],
            "losses": [ids["losses"][label] for label in part.losses],
            "estimators": [ids["estimators"][label] for label in part.estimators],
            "paths": [len(self.cube.spans[label]) for label in part.learners],
            "n": design.n[scenario[1]],
            "start": start,
            "count": measured.sizes["replicate"],
            "keep": design.methods.keep,
            "failures": [(ids["learners"][label], *rest) for label, *rest in measured.failures],
        }
        return Record(about, measured.arrays)

    def components(self, records: Sequence[Record]) -> dict[str, dict[str, Any]]:
        """The entries of the specification that these records depend on."""
        found = {}
        for kind in KINDS:
            labels = (self.labels[kind][id_] for record in records for id_ in record.about[kind])
            found[kind] = {label: self.cube.specification[kind][label] for label in labels}
        return found

    def restore(self, record: Record) -> bool:
        """Put into the cube whatever the study wants of this record. True if there was any."""
        about = record.about
        design = self.cube.design
        g = self._place.get(about["generators"][0])
        learners, losses, estimators = (
            {
                self.labels[kind][id_]: i
                for i, id_ in enumerate(about[kind])
                if id_ in self.labels[kind]
            }
            for kind in KINDS[1:]
        )
        if g is None or about["n"] not in design.n or not (learners and losses):
            return False
        if (wanted := design.replicates_in(g, design.n.index(about["n"])) - about["start"]) <= 0:
            return False
        if not set(design.methods.keep) <= set(about["keep"]):
            return False
        edges = np.cumsum([0, *about["paths"]])
        taken = {
            "learner": [j for i in learners.values() for j in range(edges[i], edges[i + 1])],
            "loss": list(losses.values()),
            "estimator": list(estimators.values()),
        }
        arrays = {
            name: array[np.ix_(*(taken[dim] for dim in VARIABLES[name].dims if dim in taken))]
            for name, array in record.arrays.items()
            if name in self.cube.arrays
        }
        labels = self.labels["learners"]
        failures = [(labels[id_], r, why) for id_, r, why in about["failures"] if id_ in labels]
        measured = Measurements({"replicate": about["count"]}, arrays, failures).first(wanted)
        part = Part(tuple(learners), tuple(losses), tuple(estimators))
        self.cube.insert((g, design.n.index(about["n"])), about["start"], measured, part)
        return True


def renamed(record: Record, ids: Mapping[str, str]) -> Record:
    """The record, with those of its components that are in `ids` known by their new ones."""
    about = dict(record.about)
    for kind in KINDS:
        about[kind] = [ids.get(id_, id_) for id_ in about[kind]]
    about["failures"] = [(ids.get(id_, id_), *rest) for id_, *rest in about["failures"]]
    return Record(about, record.arrays)
