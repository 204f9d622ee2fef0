"""A simulation study: a design, with the claims, figures and tables that go with it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import xarray as xr

from simlab.claims import Claim
from simlab.claims.display import html_paragraph, html_table
from simlab.claims.statements import Statement
from simlab.core.errors import InputError, number, unknown, whole
from simlab.core.labels import labelled, require_distinct
from simlab.core.limits import require_memory
from simlab.core.risk import GROUPS
from simlab.core.tracebacks import users_code
from simlab.engine.checks import SCENARIO_BYTES, SMALLER, checked
from simlab.engine.counts import by_scenario
from simlab.engine.design import Design
from simlab.engine.methods import Methods
from simlab.generators import as_generator
from simlab.learners.base import as_path
from simlab.running.preview import Preview, preview
from simlab.running.replay import Replay, offer_replay, replay
from simlab.running.runner import run

_MIN_REPLICATES = 500  # with fewer, even a tail that has no variance usually goes unnoticed
_FEWEST = 100  # below this an MCSE of skewed errors is too rough to stop on


class Study(Design):
    """Every estimator of every learner's error, on many datasets from each generator at each n.

    Components come as a list, a dict keyed by label, or singly.

    - `replicates`: one number, or a dict of them by n, by generator's label or by (label, n).
    - `loss`: a name, a function or a list of them; by default "squared" or "zero_one", by task.
    - `positive`: the label of the positive class, for metrics such as sensitivity.
    - `keep`: any of "trained" (the true error of each estimator's own models), "repeats" and
      "splits" (per-repeat and per-fold values), and "decomposition" (for `summary.decompose`).
    - `test_points`: how many new points each replicate gets where the truth needs them.
    - `precision`: stop each scenario once the MCSE of every bias is at most this, after at least
      `min_replicates` (500 by default) and at most `replicates`.
    - `name`, `claims`, `figures`, `tables`: for `simlab run`. The last two map a file name to a
      function of the results. `claims` may map sentences to statements.
    - `expect`: the verdict expected of each claim that names none of its own.
    """

    @users_code()
    def __init__(
        self,
        generators: object,
        n: int | Sequence[int],
        learners: object,
        estimators: object,
        replicates: int | Mapping[Any, int] = 1000,
        seed: int = 0,
        loss: object = None,
        *,
        positive: object = None,
        keep: str | Sequence[str] = (),
        test_points: int = 2000,
        precision: float | None = None,
        min_replicates: int | None = None,
        name: str | None = None,
        claims: Claim | Sequence[Claim] | Mapping[str, Statement] = (),
        expect: str | None = None,
        figures: Mapping[str, Callable[[xr.Dataset], Any]] | None = None,
        tables: Mapping[str, Callable[[xr.Dataset], Any]] | None = None,
    ) -> None:
        if isinstance(n, range):
            require_memory(f"A grid of {len(n):,} sample sizes", len(n) * SCENARIO_BYTES, SMALLER)
        sizes = tuple(whole("Each sample size n", size, 2) for size in as_path(n))
        if not sizes:
            raise InputError("The list of sample sizes n is empty. Give at least one.")
        require_distinct("sample sizes", map(str, sizes))
        methods = Methods.of(learners, loss, estimators, keep).with_positive(positive)
        demand = replace(methods.demand, n=max(sizes))
        named = labelled("generators", generators, as_generator)
        counts = {}
        if isinstance(replicates, Mapping):
            counts = by_scenario(replicates, list(named), sizes)
            replicates = max(counts.values())
        replicates = whole("replicates", replicates)
        precision, min_replicates = _stopping(precision, min_replicates, replicates)
        design = Design(
            {label: generator.for_task(demand) for label, generator in named.items()},
            sizes,
            methods,
            replicates,
            whole("seed", seed, 0),
            whole("test_points", test_points, 2 * GROUPS),
            precision,
            min_replicates,
            name,
            fewer={scenario: count for scenario, count in counts.items() if count < replicates},
        )
        super().__init__(**vars(checked(design)))
        self.claims = _claims(claims, expect)
        self.figures = figures
        self.tables = tables
        self.source: tuple[Path, str | None] | None = None  # its file, and its name among several

    @classmethod
    def using(cls, **defaults: Any) -> Callable[..., Self]:
        """A maker of studies with other defaults, such as those that a file's studies share."""
        known = inspect.signature(cls).parameters
        for name in defaults:
            if name not in known:
                raise unknown("setting of a Study", name, known)
        return partial(cls, **defaults)

    def run(
        self,
        out: str | Path | None = None,
        workers: int | None = None,
        *,
        client: Any = None,
        scheduler: str | None = None,
        fresh: bool = False,
        progress: Callable[[int, int], object] | bool | None = None,
    ) -> xr.Dataset:
        """Simulate, and give the results; see docs/results.md and docs/long-runs.md.

        - `out`: a folder for results.nc and for finished blocks, from which a later run resumes.
        - `workers`: the most local processes; by default one a core. A short run starts none.
        - `client`, `scheduler`: a `dask.distributed` client, or a scheduler's address, to run on.
        - `fresh`: set aside what `out` holds, and start again.
        - `progress`: True for a bar, as in a notebook by default; or a function of the replicates
          done and their total.
        """
        results = run(self, out, workers, client, scheduler, fresh, progress)
        offer_replay(results, self.source)
        return results

    def plan(self, workers: int | None = None) -> Preview:
        """The grid, fits, shortcuts and truth methods, with time and memory from a short trial."""
        return preview(self, workers)

    def replay(
        self, replicate: int = 0, *, generator: str | None = None, n: int | None = None
    ) -> Replay:
        """One replicate's data, splits and fits. Name the generator and n if there are several."""
        return replay(self, replicate, generator, n)

    def __repr__(self) -> str:
        lines = [f"  {kind}: {labels}" for kind, labels in self._components()]
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        return html_paragraph(self._title()) + html_table(("Part", "Labels"), self._components())

    def _title(self) -> str:
        title = f"Study {self.name!r}" if self.name else "Study"
        least = f"{min(self.fewer.values()):,} to " if self.fewer else ""
        return f"{title}, {least}{self.replicates:,} replicates, seed {self.seed}"

    def _components(self) -> list[tuple[str, str]]:
        parts = {
            "generators": self.generators,
            "n": self.n,
            "learners": self.methods.learners,
            "losses": self.methods.losses,
            "estimators": self.methods.estimators,
        }
        return [(kind, ", ".join(map(str, labels))) for kind, labels in parts.items()]


def _claims(given: object, expect: str | None) -> list[Claim]:
    if isinstance(given, Mapping):
        given = [Claim(text, statement) for text, statement in given.items()]
    claims = list(as_path(given))
    for at, claim in enumerate(claims):
        if expect is not None and isinstance(claim, Claim) and claim.expect is None:
            claims[at] = replace(claim, expect=expect)
    return claims


def _stopping(precision: object, least: object, most: int) -> tuple[float | None, int | None]:
    if precision is None:
        if least is not None:
            raise InputError("min_replicates applies only with precision=. Add that, or drop it.")
        return None, None
    fewest = _MIN_REPLICATES if least is None else whole("min_replicates", least, _FEWEST)
    if least is not None and fewest > most:
        raise InputError(
            f"min_replicates is {fewest:,}, but replicates, the maximum, is {most:,}. "
            "Raise replicates."
        )
    return number("precision", precision, 0), fewest
