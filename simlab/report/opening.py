"""What a report opens with: its answer, and one figure."""

from collections import Counter
from typing import NamedTuple

import xarray as xr

from simlab.claims import Verdict
from simlab.core.text import series
from simlab.report.contents import Picture, Report
from simlab.report.verdicts import ALPHA, Judged, by_claim, is_surprise

_MOST_NAMED = 6


class Opening(NamedTuple):
    """`named` are the claims that the answer lists, and `forest` is the figure of all claims."""

    answer: str
    named: list[Judged]
    lead: Picture | None
    forest: Picture | None


def opening(report: Report) -> Opening:
    """The lead is the report's first figure; that of the claims only if there is no other."""
    pictures = report.pictures
    forest = next((p for p in pictures if p.name == "claims" and report.verdicts), None)
    lead = next((picture for picture in pictures if picture is not forest), forest)
    claims = by_claim(report.verdicts)
    answer, named = _of_claims(claims) if claims else (_best(report), [])
    return Opening(answer, named, lead, None if forest is lead else forest)


def how_judged(report: Report) -> str:
    """What the verdicts mean, and their error rate."""
    rate = "The chance that any decisive verdict is wrong is at most 5%."
    if report.searches:
        total = sum(each.result.alpha for each in report.searches)
        total += ALPHA if report.findings else 0
        rate = (
            "One that survived a search is not proved. Each search has its own error rate; in all, "
            f"the chance that any decisive verdict is wrong is at most {100 * min(total, 1):.3g}%."
        )
    return (
        f"A claim is supported only if it holds in every scenario that it covers. {rate} "
        "Parentheses hold the intervals behind the verdicts."
    )


def _of_claims(claims: list[Judged]) -> tuple[str, list[Judged]]:
    """The count of each verdict, and the claims that a reader should see first."""
    counts = Counter("mixed" if claim.mixed else claim.verdict for claim in claims)
    parts = [
        f"{counts[kind]} {'is' if counts[kind] == 1 else 'are'} {kind}"
        for kind in Verdict
        if counts[kind]
    ]
    if survived := counts["survived"]:
        parts.append(f"{survived} survived a search, which is no proof")
    if mixed := counts["mixed"]:
        parts.append(f"{mixed} {'differs' if mixed == 1 else 'differ'} between studies")
    if len(claims) > 1:
        answer = f"Of {len(claims)} claims, {series(parts)}."
    elif survived:
        answer = "The claim survived a search, which is no proof."
    else:
        answer = f"The claim is {claims[0].outcome}."
    surprising = [claim for claim in claims if any(map(is_surprise, claim.rows))]
    if surprising:
        answer += f" {len(surprising)} did not come out as expected."
    if len(claims) <= _MOST_NAMED:
        return answer, claims
    doubted = [
        c for c in claims if c.verdict in ("refuted", "inconclusive") and c not in surprising
    ]
    named = surprising + doubted
    if len(named) > _MOST_NAMED:
        answer += f" The first {_MOST_NAMED} that failed, stayed open or surprised:"
    return answer, named[:_MOST_NAMED]


def _best(report: Report) -> str:
    """Without claims: which estimator came nearest to the truth, as far as that can be said."""
    summaries = [each.summary for each in report.sections if each.summary is not None]
    winners = Counter(label for summary in summaries for label in _winners(summary))
    if not winners:
        return ""
    label, count = winners.most_common(1)[0]
    total = winners.total()
    where = f" in {count:,} of the {total:,} settings where all are reliable" if total > 1 else ""
    return (
        f"Of the estimators, {label} has the least RMSE for the true error{where}. "
        "No claim tests this, so a narrow lead may be Monte Carlo error."
    )


def _winners(summary: xr.Dataset) -> list[str]:
    summary = summary.sel(target="conditional")
    if summary.sizes.get("estimator", 1) < 2:
        return []
    rmse = summary["rmse"].where(summary["rmse_reliable"]).transpose(..., "estimator").values
    rows = rmse.reshape(-1, rmse.shape[-1])
    return [str(summary["estimator"].values[row.argmin()]) for row in rows if (row >= 0).all()]
