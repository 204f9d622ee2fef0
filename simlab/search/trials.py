"""The one place where a search builds and runs studies, and counts what they cost."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from simlab.claims import Finding
from simlab.core.errors import InputError
from simlab.core.identity.fingerprint import statement_fingerprint
from simlab.core.identity.seed_key import digest
from simlab.core.limits import require_memory
from simlab.search.record import TrialLog
from simlab.search.space import Point
from simlab.search.terms import Terms
from simlab.search.trial import FEWEST, INVALID, Evidence, Request, Trial, TrialOutcome
from simlab.search.workers import TrialJob, Workers
from simlab.store.specification import specification
from simlab.study import Study

CONFIRM = "confirm"
_RECHECKED = 3  # stored trials that are computed again before any is reused


class Trials:
    """Every trial of a search, in an order that depends on the search alone."""

    def __init__(
        self,
        search: Terms,
        workers: Workers,
        record: TrialLog | None,
        progress: Callable[[int, int], object],
    ) -> None:
        self.search = search
        self.space = search.domain
        self.workers = workers
        self.record = record
        self.progress = progress
        self.done: list[Trial] = []
        self.evidence: dict[Point, Evidence] = defaultdict(Evidence)
        self.spent = 0
        self._scenarios: dict[Point, int] = {}
        self._latest: dict[Point, Study] = {}  # built since the last round
        self._rechecked = 0
        self._statement = str(search.claim.statement), statement_fingerprint(search.claim.statement)

    @property
    def left(self) -> int:
        return self.search.budget - self.spent

    @property
    def settings(self) -> int:
        """How many settings have had a trial."""
        return len({trial.request.point for trial in self.done if trial.datasets})

    def scenarios(self, point: Point) -> int:
        """The datasets that one replicate costs here; 0 if the setting makes no valid study."""
        if point not in self._scenarios:
            try:
                study = self._built(point)
            except InputError as error:
                self._scenarios[point] = 0
                self._accept(
                    Trial(Request(point, "skip", 0, 0, 0.0), 0, TrialOutcome(INVALID, str(error)))
                )
                return 0
            if not isinstance(study, Study):
                raise InputError(
                    f"The function must return a Study, but at {self.space.describe(point)} it "
                    f"returned {study!r:.60}. Return sl.Study(...), without running it."
                )
            self._scenarios[point] = len(study.generators) * len(study.n)
        return self._scenarios[point]

    def affordable(self, point: Point, datasets: float | None = None) -> int:
        """The replicates that so many datasets buy at a valid point; by default, all those left."""
        return int(self.left if datasets is None else datasets) // self.scenarios(point)

    def _built(self, point: Point) -> Study:
        if point not in self._latest:
            try:
                self._latest[point] = self.search.world(**self.space.setting(point))
            except Exception as error:
                error.add_note(f"In the search, at {self.space.describe(point)}.")
                raise
        return self._latest[point]

    def study(self, request: Request) -> Study:
        """The user's study, with the replicates, seed and claim of this request."""
        key = digest([self.search.seed, self._about(request)])
        study = self._built(request.point).changed(
            replicates=request.replicates,
            seed=int(key[:13], 16),  # 52 bits survive any reader of JSON
            precision=None,
            min_replicates=None,
            claims=[replace(self.search.claim, expect=None)],
        )
        require_memory(f"A trial of {study.replicates:,} replicates", study.nbytes, "Lower budget.")
        return study

    def _about(self, request: Request) -> dict[str, object]:
        labels = {name: str(label) for name, label in self.space.labels(request.point).items()}
        return {"setting": labels, "role": request.repeats or request.role, "look": request.look}

    def run(self, requests: Iterable[Request]) -> list[Trial]:
        """One round: the requests that are valid and, taken in order, within the budget."""
        left = self.left
        jobs = {}
        for request in requests:
            cost = request.replicates * self.scenarios(request.point)
            if 0 < cost <= left and request.replicates >= FEWEST and request not in jobs:
                left -= cost
                jobs[request] = TrialJob(self.study(request), self.search.claim, request.alpha)
        self._latest.clear()
        keys = {request: self._key(job) for request, job in jobs.items()} if self.record else {}
        if self.record:
            self.record.admit(keys.values())
        stored = {r: found for r, key in keys.items() if (found := self._stored(r, key))}
        findings = self.workers.run([jobs[r] for r in jobs if r not in stored], self._show)
        trials = []
        for request in jobs:
            if request in stored:
                trial = stored[request]
            else:
                trial = self._measured(request, findings)
                if self.record:
                    outcome = self.record.add(keys[request], self._about(request), trial)
                    trial = replace(trial, outcome=outcome)
            self._accept(trial)
            trials.append(trial)
        next(findings, None)  # lets the round finish
        return trials

    def _measured(self, request: Request, findings: Iterator[Finding]) -> Trial:
        try:
            finding = replace(next(findings), claim=self.search.claim)
        except Exception as error:
            error.add_note(f"In the search, at {self.space.describe(request.point)}.")
            raise
        trial = self._trial(request, TrialOutcome.of(finding, request.replicates))
        return replace(trial, finding=finding) if request.role == CONFIRM else trial

    def _trial(self, request: Request, outcome: TrialOutcome) -> Trial:
        return Trial(request, request.replicates * self.scenarios(request.point), outcome)

    def _key(self, job: TrialJob) -> str:
        return digest([specification(job.study), *self._statement, job.alpha])

    def _stored(self, request: Request, key: str) -> Trial | None:
        """A stored trial that may be reused. A confirmation is reused only for a report."""
        if not self.record or key not in self.record.outcomes:
            return None
        trial = self._trial(request, self.record.outcomes[key])
        if request.role != CONFIRM:
            self._rechecked += 1
            return trial if self._rechecked > _RECHECKED else None
        if not (self.record.finished and (finding := self.record.finding(key, self.search.claim))):
            return None
        # The smallest trial at the same setting shows whether its study has changed.
        earlier = (each.request for each in self.evidence[request.point].trials)
        smallest = min(earlier, key=lambda each: each.replicates)
        job = TrialJob(self.study(smallest), self.search.claim, smallest.alpha)
        again = self._measured(smallest, self.workers.run([job], self._show))
        self.record.add(self._key(job), self._about(smallest), again)
        return replace(trial, finding=finding)

    def _accept(self, trial: Trial) -> None:
        self.evidence[trial.request.point].trials.append(trial)
        self.done.append(trial)
        self.spent += trial.datasets
        self._show(0, 0)

    def _show(self, done: int, total: int) -> None:
        self.progress(self.spent + done, self.search.budget)

    def decidable(self) -> dict[Point, Evidence]:
        """The points at which enough replicates could give a verdict."""
        return {point: known for point, known in self.evidence.items() if known.decidable}

    def testable(self, point: Point) -> bool:
        """Whether a point that was tried is decidable, and by replicates that the budget holds."""
        known = self.evidence[point]
        return known.decidable and known.largest.fewest <= self.affordable(
            point, self.search.budget
        )

    def require_valid(self) -> None:
        """Refuse to report on a search that could test nothing."""
        if self.spent:
            return
        if not any(self._scenarios.values()):
            first = self.done[0]
            raise InputError(
                f"None of the {len(self.done):,} settings tried makes a valid study. At "
                f"{self.space.describe(first.request.point)}: {first.outcome.reason}"
            )
        raise InputError(
            f"A budget of {self.search.budget:,} datasets does not cover {FEWEST} replicates of "
            "one study. Raise it."
        )
