"""A ranking as a few sentences."""

import html
import textwrap

import pandas as pd

from simlab.advice.candidates import Shortlist
from simlab.advice.checking import own_values, passed
from simlab.advice.miss import Miss
from simlab.advice.ranking import APART, Ranking
from simlab.advice.running import title
from simlab.advice.source import scikit_learn_line, source
from simlab.claims.display import html_paragraph, html_table
from simlab.core.text import series
from simlab.losses import NAMED
from simlab.report import table
from simlab.report.rounding import plain
from simlab.study import Study

WIDTH = 80


def sentences(study: Study, ranking: Ranking, suitable: Shortlist, miss: Miss | None) -> str:
    names = {label: each.name for label, each in suitable.ranked.items()}
    (loss,) = study.methods.losses.values()
    said = [f"Use {names[ranking.best]}."]
    if miss is None:
        said.append(_of_rmse(ranking, study.n[0], f"{title(loss)} on {suitable.deployment}"))
    else:
        said.append(miss.text(loss))
    if ranking.ties:
        tied = series(names[label] for label in ranking.ties)
        said.append(f"It ties with {tied}; among equals the cheapest is chosen.")
    if ranking.dissent:
        cases = "; ".join(f"{names[e]} under '{g}'" for g, e in ranking.dissent.items())
        said.append(f"The generators disagree: another is over {APART:.0%} better ({cases}).")
    elif len(study.generators) > 1:
        said.append(f"The generators agree: under each it is within {APART:.0%} of the best.")
    if failed := [e for e in study.methods.estimators if e not in ranking.table.index]:
        said.append(f"Not ranked, because fits failed: {', '.join(failed)}.")
    return " ".join(said)


def _of_rmse(ranking: Ranking, n: int, value: str) -> str:
    best = ranking.summary.sel(estimator=ranking.best)
    rmse = best["rmse"].values
    spread = ""
    if len(rmse) > 1:
        spread = f"; {plain(rmse.min(), 2)} to {plain(rmse.max(), 2)} across {len(rmse)} generators"
    said = (
        f"With {n:,} rows, expect its estimate to miss the model's true {value}, which is about "
        f"{plain(float(best['truth'].mean()), 2)}, by {plain(rmse.mean(), 2)} (the RMSE{spread})."
    )
    if best["rmse_reliable"].all():
        return said
    return f"{said} The errors have heavy tails or the replicates are few, so the RMSE is rough."


def of_checks(checks: pd.DataFrame) -> str:
    """Which look-alikes reproduce the table's own errors."""
    fits = passed(checks)
    said = f"The table's own cross-validated value ({own_values(checks)}) is within the spread of"
    if fits.all():
        return f"{said} all {len(fits)} look-alikes."
    failed = "; ".join(fits.index[~fits])
    return f"{said} {fits.sum()} of {len(fits)} look-alikes. Not used: {failed}."


def lines(study: Study, ranking: Ranking, suitable: Shortlist) -> list[str]:
    """How to apply it: in scikit-learn if that can, and otherwise the next best that it can."""
    ((name, loss),) = study.methods.losses.items()
    is_named = loss is NAMED.get(name)
    given = f", {suitable.keyword}={suitable.keyword}" if suitable.keyword else ""
    out: list[str] = []
    for label in [ranking.best, *ranking.table.index]:
        scheme = suitable.ranked[label].estimator
        line = scikit_learn_line(scheme, name, suitable.keyword == "groups")
        if line and is_named:
            lead = "In scikit-learn" if not out else f"scikit-learn lacks it. Its best is {label}"
            return [*out, f"{lead}:", f"  {line}"]
        scored = f'"{name}"' if is_named else "loss"
        call = f"sl.estimate(X, y, model, {source(scheme, set())}, {scored}{given})"
        out = out or ["In simlab:", f"  {call}"]
    return out


def _note(ranked: pd.DataFrame) -> str:
    note = "Means over the generators, with Monte Carlo standard errors in parentheses."
    if "coverage" in ranked:
        note += " Coverage is of a nominal 95% interval: corrected t for 5x10-fold, else naive."
    return note


def in_notebook(said: str, calls: list[str], ranked: pd.DataFrame) -> str:
    code = html.escape("\n".join(calls))
    shown = table(ranked)
    grid = html_table((column.title for column in shown.shown), shown.rows)
    return f"{html_paragraph(said)}<pre>{code}</pre>{grid}{html_paragraph(_note(ranked))}"


def in_terminal(said: str, calls: list[str], ranked: pd.DataFrame) -> str:
    shown = f"{table(ranked).text()}\n{textwrap.fill(_note(ranked), WIDTH)}"
    return "\n\n".join([textwrap.fill(said, WIDTH), "\n".join(calls), shown])
