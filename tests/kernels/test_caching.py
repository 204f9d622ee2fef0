"""A cached kernel is used again only while everything compiled into it is unchanged."""

import importlib
import os
import shutil
import subprocess
import sys

import pytest
from numba.extending import is_jitted

from simlab.kernels.caching import compiled_digest

FILES = {
    "outer": """
import inner
from inner import Pair, Sign, scaled, shifted
from simlab.kernels.jit import kernel

@kernel
def answer(x):
    return scaled(x) + shifted(x) + inner.OFFSET + Pair(1, 2).first + Sign.UP.value
""",
    "inner": """
from enum import IntEnum
from typing import NamedTuple
from innermost import FACTOR, TABLE
from simlab.kernels.jit import kernel, routine

OFFSET = 100

class Pair(NamedTuple):
    first: int; second: int

class Sign(IntEnum):
    UP = 1

@routine
def scaled(x, extra=0):
    return FACTOR * x + extra

@kernel
def shifted(x):
    return x + 10 + TABLE[0]
""",
    "innermost": "import numpy as np\nFACTOR = 2\nTABLE = np.zeros(1)\n",
}


def run(folder):
    """The kernel's answer as a new process would get it, and whether it came from the cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setattr(sys, "dont_write_bytecode", True)
        try:
            answer = importlib.import_module("outer").answer
            return answer(1), bool(answer.stats.cache_hits)
        finally:
            for name in FILES:
                sys.modules.pop(name, None)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    for name, source in FILES.items():
        (folder / f"{name}.py").write_text(source)
    assert run(folder) == (115, False)
    return folder


@pytest.fixture
def tree(compiled, tmp_path):
    return shutil.copytree(compiled, tmp_path / "copy")


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "answer"),
    [
        ("inner", "FACTOR * x", "FACTOR + x", 116),
        ("inner", "extra=0", "extra=5", 120),
        ("inner", "x + 10", "x + 20", 125),
        ("inner", "OFFSET = 100", "OFFSET = 200", 215),
        ("inner", "first: int; second: int", "second: int; first: int", 116),
        ("inner", "UP = 1", "UP = 3", 117),
        ("innermost", "FACTOR = 2", "FACTOR = 9", 122),
        ("innermost", "zeros", "ones", 116),
    ],
)
def test_an_edit_in_another_file_is_compiled(tree, name, old, new, answer):
    edit(tree / f"{name}.py", old, new)
    assert run(tree) == (answer, False)


def test_a_copy_with_an_unrelated_edit_keeps_its_cache(tree):
    edit(tree / "innermost.py", "FACTOR = 2", "UNUSED = 1\nFACTOR = 2")
    assert run(tree) == (115, True)


def digests():
    """Those of all the built-in kernels."""
    importlib.import_module("simlab.study")
    modules = [module for name, module in sys.modules.items() if name.startswith("simlab.")]
    kernels = {each for module in modules for each in vars(module).values() if is_jitted(each)}
    return [compiled_digest(each.py_func) for each in kernels]


def test_the_built_in_kernels_have_the_same_keys_in_another_process():
    code = f"import runpy; print(*runpy.run_path({__file__!r})['digests']())"
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    theirs = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert len(theirs.split()) > 20
    assert set(theirs.split()) <= set(digests())
