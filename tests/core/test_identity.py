import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import Ridge as SkRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from simlab.core.identity.fingerprint import fingerprint
from simlab.core.identity.seed_key import digest, seed_key
from simlab.generators import Linear
from simlab.learners import Ridge, as_learner

IMPORTS = "import ctypes, functools, logging, multiprocessing, re, threading\nimport numpy as np\n"


def defined(source, by=fingerprint):
    namespace = {"__name__": "__main__"}
    exec(compile(IMPORTS + source, "study.py", "exec", dont_inherit=True), namespace)
    return json.dumps(by(namespace["it"]), sort_keys=True)


# Each source has one edit, written as <<before|after>>.
EDITS = [
    "it = lambda x: x + <<1|2>>",
    "it = lambda x: np.full(x, <<1|1.0>>)",
    "it = lambda rng: rng.normal(<<loc|scale>>=2)",
    "it = lambda <<y, p|p, y>>: y - p",
    "it = lambda x, k=<<1|2>>: x * k",
    "it = lambda x: [i * <<1|2>> for i in x]",
    "K = <<1|2>>\nit = lambda x: [i * K for i in x]",
    "it = (lambda k: lambda x: x * k)(<<1|2>>)",
    "def g(x): return x + <<1|2>>\ndef it(x): return g(x) + g(x) if x else it(1)",
    "A = np.zeros(500); A[77] = <<1|2>>\nit = lambda: A",
    "A = list(range(500)); A[77] = <<1|2>>\nit = lambda: A",
    "f = np.<<sin|cos>>\nit = lambda x: f(x)",
    "f = ctypes.pythonapi.<<PyFloat_AsDouble|PyLong_AsDouble>>\nit = lambda x: f(x)",
    "f = {'a': <<1|2>>}.get\nit = lambda x: f(x)",
    "it = functools.partial(np.power, x2=<<1|2>>)",
    "@functools.cache\ndef it(x): return <<1|2>>",
    "it = np.vectorize(lambda x: <<1|2>>)",
    "K = <<1|2>>\n@np.errstate(all='ignore')\ndef it(x): return K",
    "P = re.compile('<<a|b>>')\nit = lambda: P",
    "class A:\n def f(self): return <<1|2>>\nclass B(A):\n def f(self): super().f()\nit = B()",
    "class A:\n k = <<1|2>>\nit = A()",
    "class A:\n def __getitem__(self, i): return <<1|2>>\nit = A()",
    "class A:\n @staticmethod\n def f(): return <<1|2>>\nit = A()",
    "class A:\n @functools.cached_property\n def f(self): return <<1|2>>\nit = A()",
    "class A:\n __slots__ = ('k',)\nit = A(); it.k = <<1|2>>",
    "from scipy import stats\nlaw = stats.t(<<3|4>>)\nit = lambda: law",
    "import pandas as pd\nT = pd.DataFrame({'a': [1, <<1|2>>], 'b': ['x', 'y']})\nit = lambda: T",
    "from sklearn.tree import DecisionTreeRegressor as T\n"
    "m = T().fit([[0], [1]], [0, <<1|2>>])\nit = lambda X: m.predict(X)",
    "from sklearn.tree import DecisionTreeRegressor as T\n"
    "it = T(random_state=np.random.RandomState(<<1|2>>))",
    "from sklearn.tree import DecisionTreeRegressor as T\nit = T(max_features=<<1|1.0>>)",
    "from sklearn.ensemble import BaggingRegressor as B\nit = B(max_features=<<1|1.0>>)",
    "import pandas as pd\nW = pd.Series([0, 3], [<<'a', 'b'|'b', 'a'>>])\nit = lambda: W",
    "import pandas as pd\nW = pd.DataFrame({'v': [0]}, [<<1|2>>])\nit = lambda: W",
    "import pandas as pd\nit = pd.Series(pd.Categorical([1], [<<1, 2|2, 1>>]))",
    "import xarray as xr\nit = xr.DataArray([0], coords={'k': [<<1|2>>]})",
    "W = {<<'a': 0, 'b': 3|'b': 3, 'a': 0>>}\nit = lambda: W",
    "W = {<<1|'1'>>: 0}\nit = lambda: W",
    "it = np.ones(3, '<<f4|f8>>')",
    "it = np.ma.array(np.zeros(200), mask=np.arange(200) < <<1|2>>)",
    "def it(): return it.k\nit.k = <<1|2>>",
    "def it(f, g):\n <<f()\n try:|try:\n  f()>>\n  g()\n except OSError: pass",
]
HARMLESS = [
    "def it(y, p):\n return np.subtract(y,<< |\n>>p)",
    "def it():\n it.calls += 1\nit.calls = <<0|7>>",
    "from simlab.generators import Linear\nit = Linear(2, [<<1|1.0>>, 2])",
    "def it(x):<<|  # why>>\n<<|\n\n>> return x",
    'def it(x):\n <<|"""Words."""\n >>return x + 1',
    "def it(x):\n if x:<< |\n  >>pass\n return [<<|\n>>x, 2]",
    "mean = <<1|2>>\nit = lambda x: x.mean()",
    "calls = <<0|7>>\ndef it():\n global calls\n calls += 1",
    "__name__ = '<<__main__|__study__>>'\nclass A:\n def f(self): return __name__\nit = A()",
    "class A:\n @functools.cached_property\n def f(self): return 1\nit = A()<<|; it.f>>",
    "L, log = threading.Lock(), logging.getLogger('a')<<|; logging.getLogger('b')>>\n"
    "it = lambda: (L, log)",
    "L = multiprocessing.Lock()<<|>>\nit = lambda: L",
    "C = ctypes.CDLL('own', handle=ctypes.pythonapi._handle)<<|; C.PyFloat_AsDouble>>\n"
    "it = lambda: C",
    "from scipy import stats\nlaw = stats.t(3)<<|; law.rvs()>>\nit = lambda: law",
    "def outer():\n def f(): return late\n return f\n late = 1\nit = outer()<<|>>",
]


def versions(source):
    first, *rest = source.split("<<")
    pieces = [(*edit.split("|"), tail) for edit, tail in (each.split(">>") for each in rest)]
    return [first + "".join(piece[i] + piece[2] for piece in pieces) for i in (0, 1)]


@pytest.mark.parametrize("source", EDITS)
def test_an_edit_is_noticed(source):
    before, after = versions(source)
    assert defined(before) == defined(before) != defined(after)


@pytest.mark.parametrize("source", HARMLESS)
def test_what_changes_no_number_is_ignored(source):
    before, after = versions(source)
    assert defined(before) == defined(after)


def test_definitions_are_the_same_in_a_new_process(tmp_path):
    sources = [versions(source)[0] for source in EDITS + HARMLESS if "import" not in source]
    sources.append("S = {'a', 'b', 'c'}\nit = lambda x: x in {'d', 'e', 'f'} or S")
    code = (
        "import json, sys\nfrom simlab.core.identity.fingerprint import fingerprint\n"
        "for source in json.load(sys.stdin):\n"
        "    exec(compile(source, 'other.py', 'exec'), names := {'__name__': '__study__'})\n"
        "    print(json.dumps(fingerprint(names['it']), sort_keys=True))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=json.dumps([IMPORTS + source for source in sources]),
        env=os.environ | {"PYTHONHASHSEED": "5"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.splitlines() == [defined(source) for source in sources]


@pytest.mark.parametrize(
    "source",
    ["import own_module\nit = lambda: own_module.f()", "def it():\n from own_module import f"],
)
def test_an_edit_to_the_users_other_module_is_noticed(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    found = []
    for body in ("1", "1  # the same", "22"):
        (tmp_path / "own_module.py").write_text(f"def f(): return {body}")
        found.append(defined(source))
        sys.modules.pop("own_module", None)
    assert found[0] == found[1] != found[2]


def test_a_model_as_a_learner_is_its_settings_alone():
    model = make_pipeline(StandardScaler(), SkRidge(alpha=2))
    before = fingerprint(as_learner(model))
    assert fingerprint(as_learner(model.fit(np.eye(3), [1, 2, 3]))) == before
    assert fingerprint(as_learner(model.set_params(ridge__alpha=3))) != before


def test_the_path_can_be_left_out():
    a, b = Ridge(alpha=[1, 2]), Ridge(alpha=3)
    assert fingerprint(a) != fingerprint(b)
    assert fingerprint(a, path=False) == fingerprint(b, path=False)


def test_the_key_of_a_seed_is_the_settings_that_differ_from_their_defaults():
    expected = {"class": "Linear", "p": 3, "rho": 0.5}
    assert digest(seed_key(Linear(p=3, rho=0.5, noise=1))) == digest(expected)


def test_the_key_of_a_seed_ignores_code_and_counters():
    source = "class A:\n def __init__(s, k): s.k, s.calls = k, <<0|1>>\nit = A(3)"
    before, after = versions(source)
    assert defined(before, seed_key) == defined(after, seed_key)
    assert defined(before, seed_key) != defined(before.replace("A(3)", "A(4)"), seed_key)
