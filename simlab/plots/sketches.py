"""Figures of one dataset: a fitted curve, and the way that estimators split the rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from simlab.core.data import Data
from simlab.core.errors import InputError, whole
from simlab.core.labels import labelled
from simlab.core.status import Status
from simlab.engine.methods import Methods
from simlab.engine.scenario import Scenario, draw_plans
from simlab.estimators import Estimator
from simlab.generators import Curve, Spatial
from simlab.generators.custom import as_generator
from simlab.learners import LeastSquares, as_learner
from simlab.learners.tasks import Demand
from simlab.plots.scales import value_scale
from simlab.plots.sheet import Sheet, Where, Width
from simlab.plots.split_panels import Maps, Strips, legend
from simlab.plots.style import GUIDE, TRUTH, looks_of, theme_colour
from simlab.plots.view import MOST_PANELS
from simlab.plots.words import titled
from simlab.schemes import Plan, SiteScheme

_MOST_ROWS = 200
_MOST_SITES = 2000


def fitted_curve(
    generator: Curve,
    learner: object,
    n: int,
    seed: int = 0,
    *,
    replicate: int = 0,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
) -> Figure:
    """One dataset, the true function and the fit, in a panel for each learner or path value.

    The dataset is that replicate of a study with the same generator, n and seed.
    """
    if not isinstance(generator, Curve):
        raise InputError(f"fitted_curve needs a Curve, which has one input, but got {generator!r}.")
    n = whole("n", n, 2)
    replicate = whole("replicate", replicate, 0)
    data = Scenario(generator, n, whole("seed", seed, 0), 0).data(range(replicate, replicate + 1))
    methods = Methods(labelled("learners", learner, as_learner), {}, {})
    titles = [titled("", label) for path in methods.paths.values() for label in path]
    _require_few(titles)
    x = generator.from_unit(np.linspace(0, 1, 400))
    y = data.y[0]
    fits = []
    failed = False
    for each in methods.learners.values():
        if "regression" not in each.traits.tasks:
            raise InputError(f"{each} is for classes, but a Curve is a regression. Use another.")
        each.check(data, n)
        models = each.prepare(data).fit(Plan.full(1, n))
        fits += list(models.predict(x.reshape(1, 1, -1, 1).copy())[0, 0, :, :, 0])
        failed |= bool((models.status == Status.FAILED).any())
    truth = generator.mean(x[:, None])
    low, high = min(y.min(), truth.min()), max(y.max(), truth.max())
    margin = 0.15 * (high - low) or 1
    styles: dict[str, dict[str, Any]] = {
        "Data": {"color": GUIDE, "marker": "o", "ms": 2.5, "mew": 0, "ls": "none"},
        "True function": {"color": TRUTH, "linestyle": "--", "linewidth": 0.9},
        "Fit": {"color": theme_colour(0), "linewidth": 1.3},
    }
    with Sheet(titles, ax, width, note) as sheet:
        for fit, here in zip(fits, sheet.flat, strict=True):
            drawn = (data.X[0, :, 0], y), (x, truth), (x, fit)
            for (label, style), points in zip(styles.items(), drawn, strict=True):
                here.plot(*points, gid=label, rasterized=len(points[0]) > 2000, **style)
                sheet.key(label, **style)
            value_scale(here, "x", [])
            value_scale(here, "y", [])
            here.set_ylim(low - margin, high + margin)
            sheet.label(here, x="x", y="y")
        sheet.subject = "One dataset, with the true function and the model fitted to it."
        scope = [str(generator), titled("n", n), *titles[: len(titles) == 1]]
        sheet.remarks.append(f"{'; '.join(scope)}; replicate {replicate} of seed {seed}.")
        if failed:
            sheet.warnings.append("A fit failed and is not drawn.")
    return sheet.figure


def split_diagram(
    estimators: object,
    n: int = 20,
    seed: int = 0,
    *,
    generator: object = None,
    ax: Where = None,
    width: Width = None,
    note: bool | str = True,
) -> Figure:
    """Which of n rows each of an estimator's fits trains on, is tested on, and leaves unused.

    Splits by place are drawn as maps. The rows come from `generator`, with its groups, times and
    sites. By default they lie anywhere in the unit square, and their two halves are the classes.
    """
    chosen = Methods.of(LeastSquares(), None, estimators).estimators  # no learner is fitted
    n = whole("n", n, 2)
    seed = whole("seed", seed, 0)
    mapped = [isinstance(each.own_scheme, SiteScheme) for each in chosen.values()]
    if n > (most := _MOST_SITES if all(mapped) else _MOST_ROWS):
        raise InputError(f"A diagram can show {most} rows, but n={n}. Lower n.")
    _require_few(list(chosen))
    looks = looks_of({label: each.text() for label, each in chosen.items()})
    data = _rows(generator, n, seed)
    plans = [_plan(each, data, seed) for each in chosen.values()]
    panels = [
        (Maps if on_map else Strips)(plan, data) for plan, on_map in zip(plans, mapped, strict=True)
    ]
    heights = [panel.height for panel in panels]
    titles = [titled("", label) for label in chosen]
    height = (0.3 + sum(heights)) / len(panels) + 0.1
    with Sheet(titles, ax, width, note, height=height, stack=heights) as sheet:
        for label, panel, here in zip(chosen, panels, sheet.flat, strict=True):
            panel.draw(here, TRUTH if sheet.theme.greyscale else looks[label].colour)
            sheet.label(here, x=panel.axis)
            if sheet.own and here is not sheet.flat[-1]:
                here.set_xticks([])
        sheet.subject = f"How {n:,} rows are split for fitting and testing."
        if len(titles) == 1:
            sheet.remarks.append(f"{titles[0]}.")
        elif not all(mapped):
            sheet.remarks.append("Fits are numbered on the left.")
        sheet.remarks.append(legend(panels))
        sheet.warnings += [panel.omission for panel in panels]
    return sheet.figure


def _rows(generator: object, n: int, seed: int) -> Data:
    if generator is None:
        data = Spatial().draw(np.random.default_rng(seed), 1, n)
        return replace(data, y=(2 * np.arange(n) // n)[None], classes=2)
    law = as_generator(generator).for_task(Demand([], []))
    law.check(n)
    return Scenario(law, n, seed, 0).data(range(1))


def _plan(estimator: Estimator, data: Data, seed: int) -> Plan:
    estimator.own_scheme.check(data, str(estimator))
    return draw_plans({"": estimator.own_scheme}, data, range(1), seed)[""]


def _require_few(titles: list[str]) -> None:
    if len(titles) > MOST_PANELS:
        raise InputError(
            f"The figure would have {len(titles)} panels, but at most {MOST_PANELS} fit. "
            "Give fewer learners, path values or estimators."
        )
