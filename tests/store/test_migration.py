"""Folders from format 1, from another Python and from other libraries go on."""

import copy
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import released_studies
import xarray as xr
from sklearn.linear_model import Ridge
from small_studies import recorded_jobs, small

from simlab import InputError, store
from simlab.core.identity import fingerprint
from simlab.store import blocks, folder

OWN_CODE = Path(__file__).parents[1] / "released" / "format_1_own_code"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(OWN_CODE, tmp_path / "out")


@pytest.fixture(scope="module")
def checked_study():
    """Checking the law of its function takes seconds."""
    return released_studies.stored()


@pytest.fixture
def study(checked_study):
    return copy.deepcopy(checked_study)


def everything(out):
    return b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())


def test_format_1_resumes_and_loses_its_clear_values(old, study):
    before = store.load(old)
    assert b"SLOPES" in everything(old)
    for _ in range(2):
        with recorded_jobs() as jobs:
            study.run(old, 1)
        after = store.load(old)
        assert not jobs and after.attrs["format_version"] == 2
        for name in before.data_vars:
            np.testing.assert_array_equal(after[name], before[name])
        assert b"SLOPES" not in everything(old)


def test_an_edit_since_format_1_stops_the_run(old, study, monkeypatch):
    monkeypatch.setattr(released_studies, "SLOPES", [1.5, -0.5, 1e-12])
    with pytest.raises(InputError, match="the generator skewed has changed"):
        study.run(old, 1)
    assert b"SLOPES" in everything(old)  # nothing was migrated


def test_an_edit_that_format_1_could_not_see_stops_the_run(old, study):
    study.methods.learners["trees"].model.set_params(max_features=1)
    with pytest.raises(InputError, match="the learner trees gives other numbers"):
        study.run(old, 1)


def test_a_block_with_components_that_the_study_lacks_keeps_them(old, study, checked_study, caplog):
    del study.generators["skewed"]
    results = study.run(old, 1)
    assert "stays in format 1" in caplog.text and "SLOPES" not in json.dumps(results.attrs)
    with recorded_jobs() as jobs:
        checked_study.run(old, 1)
    assert not jobs


def from_source(source, file=None):
    if file:
        file.write_text(source)
    exec(compile(source, str(file or "<none>"), "exec"), names := {"__name__": "__main__"})
    return small(loss=names["loss"])


@pytest.mark.parametrize("file", ["study.py", None])
def test_other_bytecode_for_the_same_source_goes_on(tmp_path, monkeypatch, file):
    source, file = "def loss(y, p):\n    return abs(y - p) + (y > 99)\n", file and tmp_path / file
    with monkeypatch.context() as patch:
        patch.setattr(fingerprint, "behaviour", lambda code, define: ["other bytecode"])
        patch.setitem(folder.versions(), "python", "3.99.0")
        before = from_source(source, file).run(tmp_path / "out", 1)
    if file:
        with pytest.raises(InputError, match="its code differs"):
            from_source(source.replace("99", "98"), file).run(tmp_path / "out", 1)
    with recorded_jobs() as jobs:
        xr.testing.assert_equal(from_source(source, file).run(tmp_path / "out", 1), before)
    assert not jobs and len(blocks.listed(tmp_path / "out" / "blocks")) == 1


def test_a_library_may_gain_an_option(monkeypatch):
    before, constructor = fingerprint.fingerprint(Ridge(3)), Ridge.__init__

    def upgraded(self, alpha=1.0, novelty="auto"):
        constructor(self, alpha)
        self.novelty = novelty

    monkeypatch.setattr(Ridge, "__init__", upgraded)
    assert fingerprint.fingerprint(Ridge(3)) == before != fingerprint.fingerprint(Ridge(3, "on"))
