"""Study files: plain Python that defines studies and searches, with claims, figures and tables."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from simlab.core.errors import InputError, unknown, whole
from simlab.engine.checks import require_results_fit
from simlab.search import Result, Search
from simlab.search.terms import LEAST_BUDGET
from simlab.study import Study

_MODULE = "__study__"
QUICK = 200
QUICK_BUDGET = 5000
Searches = Mapping[str, Search[Result]]
Makers = Mapping[str, Callable[[Any], Any]]


@dataclass(frozen=True)
class StudyFile:
    """Studies and searches by name, and figures and tables made from `{name: results}`."""

    path: Path
    studies: dict[str, Study]
    figures: Makers = field(default_factory=dict)
    tables: Makers = field(default_factory=dict)
    description: str = ""
    quick_replicates: int = QUICK
    searches: Searches = field(default_factory=dict)
    quick_budget: int = QUICK_BUDGET

    def __post_init__(self) -> None:
        owners: list[StudyFile | Study] = [self, *self.studies.values()]
        for owner in owners:
            for kind, makers in {"figures": owner.figures, "tables": owner.tables}.items():
                if makers is not None and not _are_makers(makers):
                    raise InputError(
                        f"{kind} must map names to functions of the results, but it is "
                        f"{makers!r:.100}. Write {kind}={{'name': lambda results: ...}}."
                    )

    def study(self, name: str | None = None) -> Study:
        """The study of this name; without one, the file's only study."""
        if not self.studies:
            raise InputError(
                f"{self.path} defines only searches. To replay a counterexample, use the `study` "
                "of the search's result."
            )
        if name is None and len(self.studies) > 1:
            names = ", ".join(map(repr, self.studies))
            raise InputError(f"{self.path} defines several studies. Name one of: {names}.")
        if name is not None and name not in self.studies:
            raise unknown("study", name, self.studies)
        return self.studies[next(iter(self.studies)) if name is None else name]

    def with_replicates(self, replicates: int | Mapping[str, int]) -> Self:
        """The same file with this many replicates: one number, or one for each study's name."""
        studies = {}
        for name, study in self.studies.items():
            count = replicates[name] if isinstance(replicates, Mapping) else replicates
            studies[name] = study.changed(replicates=whole("replicates", count))
            require_results_fit(studies[name])
        return replace(self, studies=studies)

    def with_quick_searches(self) -> Self:
        """The same file with small budgets and coarse maps."""
        searches = {name: each.quick(self.quick_budget) for name, each in self.searches.items()}
        return replace(self, searches=searches)


def load(path: str | Path) -> StudyFile:
    """Execute a study file and collect its module-level studies and searches.

    Each may be alone, or in a list or a dict. It is named by its `name`, or else by its
    variable or key.
    """
    path = Path(path)
    if not path.is_file():
        problem = "is a folder, not a study file" if path.is_dir() else "does not exist"
        raise InputError(
            f"{path} {problem}. Give a Python file, or start one with `simlab new FILE`."
        )
    namespace = vars(_executed(path.resolve()))
    declared: dict[str, Study | Search[Result]] = {}
    for variable, each in _declared(namespace):
        name = str(each.name or variable)
        if any(each is known for known in declared.values()):
            continue
        if declared.setdefault(name, each) is not each:
            raise InputError(f"Two studies in {path} are named {name!r}. Give each its own name=.")
    if not declared:
        raise InputError(
            f"{path} defines no study. Assign one at the top level, outside any "
            "`if __name__ == '__main__':` block, as in `study = sl.Study(...)`. "
            "For a search, write `sl.Challenge(...)` or `sl.Boundary(...)`, with a capital."
        )
    studies = {name: each for name, each in declared.items() if isinstance(each, Study)}
    searches = {name: each for name, each in declared.items() if isinstance(each, Search)}
    for name, study in studies.items():
        study.source = path, name if len(studies) > 1 else None
    figures = _across(namespace.get("figures"), [study.figures for study in studies.values()])
    tables = _across(namespace.get("tables"), [study.tables for study in studies.values()])
    description = inspect.cleandoc(namespace["__doc__"] or "")
    quick = whole("quick_replicates", namespace.get("quick_replicates", QUICK))
    budget = whole("quick_budget", namespace.get("quick_budget", QUICK_BUDGET), LEAST_BUDGET)
    return StudyFile(path, studies, figures, tables, description, quick, searches, budget)


def _executed(path: Path) -> ModuleType:
    """Run the file, then forget it and its siblings, so that cloudpickle sends them by value."""
    source = path.read_bytes()
    if b"\0" in source:
        raise InputError(f"{path} is not Python source. Give a study file, such as study.py.")
    _require_distinct_keys(ast.parse(source, str(path)), path.name)
    module = ModuleType(_MODULE)
    before = set(sys.modules)
    module.__file__ = str(path)
    sys.modules[_MODULE] = module  # dataclasses look their module up
    # Last, so that a study called statistics.py or random.py hides no library's import.
    if str(path.parent) in sys.path[1:]:
        sys.path.remove(str(path.parent))
    sys.path.append(str(path.parent))
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except SystemExit as stop:
        raise InputError(f"{path} exits before its studies can be read. Remove that.") from stop
    finally:
        for name in set(sys.modules) - before:
            file = getattr(sys.modules[name], "__file__", None)
            if name == _MODULE or file == str(path.parent / f"{name}.py"):
                del sys.modules[name]
    return module


def _require_distinct_keys(tree: ast.Module, file: str) -> None:
    """Of two equal labels in a dict, Python silently keeps the last."""
    for node in ast.walk(tree):
        seen = set()
        for key in node.keys if isinstance(node, ast.Dict) else ():
            if isinstance(key, ast.Constant):
                if key.value in seen:
                    raise InputError(
                        f"A dict in {file} has the key {key.value!r} twice (line {key.lineno}), so "
                        "its first entry would be lost. Rename or remove one."
                    )
                seen.add(key.value)


def _declared(namespace: Mapping[str, object]) -> Iterator[tuple[str, Study | Search[Result]]]:
    for variable, value in namespace.items():
        members = [(variable, value)]
        if isinstance(value, dict):
            members = [(str(key), each) for key, each in value.items()]
        elif isinstance(value, list | tuple):
            members = [(f"{variable}-{i}", each) for i, each in enumerate(value, 1)]
        yield from ((name, each) for name, each in members if isinstance(each, Study | Search))


def _are_makers(given: object) -> bool:
    return isinstance(given, Mapping) and all(
        isinstance(name, str) and callable(maker) for name, maker in given.items()
    )


def _across(given: object, of_studies: list[Makers | None]) -> Makers:
    """The module's `figures` or `tables`, unless that is only a dict handed to some study."""
    handed = any(each is given for each in of_studies)
    return given if isinstance(given, Mapping) and not handed else {}
