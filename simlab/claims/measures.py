"""Measures: statistics of the replicates, which a claim compares."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from simlab.claims.calls import called
from simlab.claims.discrete import order_statistics, rare_events, rare_values
from simlab.claims.expressions import QUANTITY, Event, Expression, Source
from simlab.claims.library import Library
from simlab.claims.quantities import (
    Derivation,
    EstimateSource,
    Labels,
    QuantityLike,
    derived,
    estimate,
    of_target,
    quantity,
    shapes_of,
)
from simlab.claims.reduction import UNDEFINED, reduced
from simlab.claims.statements import Both, Comparison, Statement
from simlab.claims.values import ANY, NOT_NEGATIVE, SHARE, Inference, Values
from simlab.core.errors import InputError, number, unknown
from simlab.losses.tails import BOUNDED
from simlab.summary.cells import Reduction, variable
from simlab.summary.decomposition import fold_parts, fold_terms, repeat_parts, repeat_terms
from simlab.summary.performance import performance
from simlab.summary.sample import QUANTILE_SPAN, Replicates, average
from simlab.summary.statistic import Statistic
from simlab.summary.table import rejected
from simlab.summary.tails import Tail

#: An estimator's label, several, None for all, `smallest(...)`, or a function of the results.
Estimator = Labels | EstimateSource | Derivation
_FOLD_PARTS = (
    *("single", "within", "between", "total"),
    *("loss_variance", "within_covariance", "between_covariance"),
)
_LIMITS = {
    **dict.fromkeys(("error_variance", "mse", "rmse", "split", "sample"), NOT_NEGATIVE),
    **dict.fromkeys(("single", "total", "loss_variance"), NOT_NEGATIVE),
    **dict.fromkeys(("coverage", "miss_below", "miss_above", "split_share"), SHARE),
    "correlation": (-1.0, 1.0),
}
_UNDEFINED = {"relative_bias": "divides by a mean that is too near zero; use the bias"}


def bias(estimator: Estimator = None, target: str = "conditional", **selectors: Any) -> Expression:
    """The mean of estimate - target."""
    return _against("bias", estimator, target, selectors)


def relative_bias(
    estimator: Estimator = None, target: str = "conditional", **selectors: Any
) -> Expression:
    """The bias over the mean of the target."""
    return _against("relative_bias", estimator, target, selectors)


def error_variance(
    estimator: Estimator = None, target: str = "conditional", **selectors: Any
) -> Expression:
    """The variance of estimate - target."""
    return _against("error_variance", estimator, target, selectors)


def mse(estimator: Estimator = None, target: str = "conditional", **selectors: Any) -> Expression:
    """The mean square of estimate - target."""
    return _against("mse", estimator, target, selectors)


def rmse(estimator: Estimator = None, target: str = "conditional", **selectors: Any) -> Expression:
    """The root mean square of estimate - target."""
    return _against("rmse", estimator, target, selectors)


def correlation(
    estimator: Estimator = None, target: str = "conditional", **selectors: Any
) -> Expression:
    """The correlation of the estimate with the target."""
    if target == "expected":
        raise InputError(
            "The expected error is a constant, so nothing correlates with it. "
            "Use target='conditional' or 'trained'."
        )
    return _against("correlation", estimator, target, selectors)


def coverage(estimator: Labels = None, target: str = "conditional", **selectors: Any) -> Expression:
    """How often the interval contains the target."""
    return _against("coverage", estimator, target, selectors, ("lower", "upper"))


def miss_below(
    estimator: Labels = None, target: str = "conditional", **selectors: Any
) -> Expression:
    """How often the target lies below the interval."""
    return _against("miss_below", estimator, target, selectors, ("lower",))


def miss_above(
    estimator: Labels = None, target: str = "conditional", **selectors: Any
) -> Expression:
    """How often the target lies above the interval."""
    return _against("miss_above", estimator, target, selectors, ("upper",))


def width(estimator: Labels = None, **selectors: Any) -> Expression:
    """The mean width of the interval."""
    upper, lower = (_limit(end, estimator).where(**selectors) for end in ("upper", "lower"))
    text = called("width", estimator, **selectors)
    return reduced(text, [upper - lower], lambda x: x.mean, limits=NOT_NEGATIVE)


def rejection(estimator: Labels = None, **selectors: Any) -> Expression:
    """How often a test finds that a `Difference` is not zero, at 1 - its interval's level."""

    def decisions(library: Library) -> xr.DataArray:
        tests = _with_intervals(rejected(library.results), estimator)
        compared = np.atleast_1d(tests["difference"].values == 1)
        return tests.isel(learner=compared, missing_dims="ignore")

    def estimates(library: Library) -> xr.DataArray:
        return xr.align(decisions(library), library.results["estimate"], join="left")[1]

    sources = Source("estimate", estimates), Source("rejected", decisions)
    return reduced(
        called("rejection", estimator, **selectors),
        [each.where(estimator=estimator, **selectors) for each in sources],
        lambda _, x: average(x.values),
        limits=SHARE,
        allowance=rare_events,
        of_interval=True,
    )


def variance(of: Estimator | Expression = None, **selectors: Any) -> Expression:
    """The variance of an estimator's estimate, or of any quantity."""
    part = quantity(of if isinstance(of, Expression) else _estimate(of), **selectors)
    text = called("variance", of, **selectors)
    return reduced(text, [part], lambda x: x.variance, limits=NOT_NEGATIVE)


def sd(of: Estimator | Expression = None, **selectors: Any) -> Expression:
    """The standard deviation of an estimator's estimate, or of any quantity."""
    part = quantity(of if isinstance(of, Expression) else _estimate(of), **selectors)
    text = called("sd", of, **selectors)
    return reduced(text, [part], lambda x: x.variance.sqrt(), limits=NOT_NEGATIVE)


def mean(of: QuantityLike, **selectors: Any) -> Expression:
    """The mean of a quantity."""
    part = quantity(of, **selectors)
    return reduced(called("mean", part, **selectors), [part], lambda x: x.mean)


def median(of: QuantityLike, **selectors: Any) -> Expression:
    """The median of a quantity."""
    part = quantity(of, **selectors)
    return _quantile(called("median", part, **selectors), part, 0.5)


def quantile(of: QuantityLike, level: float, **selectors: Any) -> Expression:
    """A quantile of a quantity."""
    part = quantity(of, **selectors)
    level = number("A quantile's level", level, 0, 1)
    return _quantile(called("quantile", part, level, **selectors), part, level)


def probability(event: Statement, **selectors: Any) -> Expression:
    """How often a comparison of quantities holds, or several joined with `&`."""
    part = _indicator(event).where(**selectors)
    text = called("probability", event, **selectors)
    return reduced(text, [part], lambda x: average(x.values), limits=SHARE, allowance=rare_events)


def split_variance(estimator: Labels = None, **selectors: Any) -> Expression:
    """The variance of one repeat's estimate that is due to the split. Needs `keep="repeats"`."""
    return _repeat_part("split_variance", "split", estimator, selectors)


def sample_variance(estimator: Labels = None, **selectors: Any) -> Expression:
    """The variance of one repeat's estimate that is due to the dataset."""
    return _repeat_part("sample_variance", "sample", estimator, selectors)


def split_share(estimator: Labels = None, **selectors: Any) -> Expression:
    """The share of the variance of one repeat's estimate that is due to the split."""
    return _repeat_part("split_share", "split_share", estimator, selectors)


def variance_component(estimator: Labels, part: str, **selectors: Any) -> Expression:
    """A variable of `variance_components`, such as "between". Needs `keep="splits"`."""
    if part not in _FOLD_PARTS:
        raise unknown("variance component", part, _FOLD_PARTS)
    text = called("variance_component", estimator, part, **selectors)
    terms = ("estimate", "mean", "rows", "scatter", "squares", "weighted_offset", "concentration")
    measure = _decomposed(text, fold_terms, terms, fold_parts, part)
    return measure.where(estimator=estimator, **selectors)


def _estimate(estimator: Estimator) -> EstimateSource:
    if isinstance(estimator, EstimateSource):
        return estimator
    if isinstance(estimator, Expression):
        raise InputError(
            f"{estimator} is not an estimator. Give a label, smallest([...]) or a function of the "
            "results; or take the mean() of a difference of quantities."
        )
    return derived(estimator) if callable(estimator) else estimate(estimator)


def _against(
    name: str,
    estimator: Estimator,
    target: str,
    selectors: dict[str, Any],
    ends: Sequence[str] = (),
) -> Expression:
    first = _estimate(estimator).where(**selectors)
    if target == "trained" and not isinstance(estimator, str | Sequence | None):
        raise InputError(f"{first} trained no models of its own. Use another target.")
    others = [of_target(target), of_target(target, "_se")]
    others += [_limit(end, first.selectors.get("estimator")) for end in ends]

    def compute(
        estimate: Replicates, truth: Replicates, noise: Replicates, *limits: Replicates
    ) -> Statistic:
        measure = getattr(performance(target, estimate, truth, noise.values), name)
        return measure(*(limit.values for limit in limits)) if ends else measure

    shown = first if callable(estimator) else estimator
    text = called(name, shown, target=None if target == "conditional" else target, **selectors)
    parts = [first, *(replace(other, follows=first).where(**first.selectors) for other in others)]
    return reduced(
        text,
        parts,
        compute,
        limits=_LIMITS.get(name, ANY),
        allowance=rare_events if ends else rare_values,
        undefined=_UNDEFINED.get(name, UNDEFINED),
        of_interval=bool(ends),
    )


def _limit(end: str, estimator: Labels) -> Source:
    """One end of the intervals, over the estimators that give one."""

    def read(library: Library) -> xr.DataArray:
        return _with_intervals(variable(library.results, end), estimator)

    return Source(end, read, shapes=shapes_of(end)).where(estimator=estimator)


def _with_intervals(values: xr.DataArray, estimator: Labels) -> xr.DataArray:
    labels = np.atleast_1d(values["estimator"].values)
    has_interval = np.atleast_1d(values["level"].notnull().values)
    for label in [estimator] if isinstance(estimator, str) else estimator or []:
        if label in labels[~has_interval]:
            raise unknown("estimator with an interval", label, labels[has_interval])
    return values.isel(estimator=has_interval, missing_dims="ignore")


def _quantile(text: str, part: Expression, level: float) -> Expression:
    def fewest(inference: Inference) -> int:
        span = max(inference.critical, QUANTILE_SPAN)
        return math.ceil(span**2 * max(level / (1 - level), (1 - level) / level)) + 1

    allowance = partial(order_statistics, level)
    return reduced(text, [part], lambda x: x.quantile(level), fewest=fewest, allowance=allowance)


def _indicator(event: Statement) -> Expression:
    if isinstance(event, Both):
        return _indicator(event.first) * _indicator(event.second)
    if not isinstance(event, Comparison) or not event.per_replicate:
        raise InputError(
            f"probability() needs a comparison of per-replicate quantities, but got '{event}'. "
            "Write, for example, probability(estimate('loo') < true_error())."
        )

    def apply(values: Sequence[Values], _: Inference) -> Values:
        effect = values[0].values
        holds = np.where(np.isnan(effect), np.nan, event.bounds.hold(effect))
        return replace(values[0], values=holds, known=BOUNDED)

    return Event(str(event), QUANTITY, (event.effect,), apply, event.bounds)


def _repeat_part(name: str, part: str, estimator: Labels, selectors: dict[str, Any]) -> Expression:
    terms = ("estimate", "mean", "scatter", "noise")
    text = called(name, estimator, **selectors)
    measure = _decomposed(text, repeat_terms, terms, repeat_parts, part)
    return measure.where(estimator=estimator, **selectors)


def _decomposed(
    text: str, derive: Callable[..., Any], terms: Sequence[str], parts: Reduction, part: str
) -> Expression:
    def read(term: str, library: Library) -> Any:
        return library.derive(derive)[term]

    def compute(*samples: Replicates) -> Statistic:
        rows = {term: sample.values for term, sample in zip(terms, samples, strict=True)}
        statistic = dict(parts(rows, np.asarray(samples[0].known)))[part]
        first = samples[0]
        unseen = first.count < first.fewest and first.known >= 0
        return statistic.given(Tail(needed=first.fewest if unseen else 0.0))

    sources = [Source(term, partial(read, term), shapes=shapes_of("estimate")) for term in terms]
    return reduced(text, sources, compute, limits=_LIMITS.get(part, ANY))
