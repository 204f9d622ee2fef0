"""A condition in words, built from the structure of its expression."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import xarray as xr

from simlab.claims.calls import Call, noun
from simlab.claims.expressions import (
    Absolute,
    Arithmetic,
    Event,
    Expression,
    Number,
    Operation,
    Source,
)
from simlab.claims.library import Place
from simlab.claims.quantities import EstimateSource
from simlab.claims.selectors import is_single, show
from simlab.claims.statements import Always, Both, Comparison, Condition, Statement
from simlab.claims.trends import Trend
from simlab.core.text import series
from simlab.summary.measures import TARGETED
from simlab.summary.targets import TARGETS, described, usual_deployment

_SIGNS = {"+": "plus", "-": "minus", "*": "times"}
_SYMBOLS = {"-": "\N{MINUS SIGN}", "*": "\N{MULTIPLICATION SIGN}"}
_STATISTICS = ("mean", "median", "quantile", "variance", "sd")
_CHOICES = ("selected", "chosen", "regret", "optimism")


def subject(condition: Condition) -> str:
    """What a condition is about, such as "the RMSE of 10-fold minus the RMSE of LOO"."""
    scope = condition.scope
    labels = partial(scope.labels_of, place=condition.place)
    wording = _Wording(condition.effect, labels, scope.contrasted, scope.results)
    phrase = wording.phrase(condition.effect)
    return f"the change in {phrase} ({condition.step})" if condition.step else phrase


def setting(condition: Condition) -> str:
    """Its scenario, such as "for generator sine and n = 50", without what the subject names."""
    named = {"estimator", *condition.scope.contrasted}
    labels = condition.scope.labels(condition.place)
    if "family" in labels and len(set(condition.scope.library.family_of.values())) == 1:
        named.add("family")
    parts = [_labelled(str(dim), label) for dim, label in labels.items() if dim not in named]
    return f"for {series(parts)}" if parts else "in this study"


def effect_titles(statement: Statement) -> dict[str, str]:
    """Each effect as an axis names it, such as "RMSE of LOO / RMSE of 10-fold", by cells' name."""
    match statement:
        case Comparison(effect=effect):
            return {str(effect): _title(effect)}
        case Trend(measure=measure):
            return {f"the change in {measure}": f"change in {_title(measure)}"}
        case Both():
            return effect_titles(statement.first) | effect_titles(statement.second)
    assert isinstance(statement, Always)
    return effect_titles(statement.event)


def _title(effect: Expression) -> str:
    """In no one scenario, so by what the selectors say."""

    def labels(source: Source) -> Place:
        return {key: wanted for key, wanted in source.selectors.items() if is_single(wanted)}

    first, *others = map(labels, effect.sources())
    keys = dict.fromkeys(key for each in (first, *others) for key in each if key != "estimator")
    contrasted = [key for key in keys if any(each.get(key) != first.get(key) for each in others)]
    return _Wording(effect, labels, contrasted, xr.Dataset()).title(effect)


@dataclass(frozen=True)
class _Wording:
    """`labels` says where a source is read, and `contrasted` on what the sources differ."""

    effect: Expression
    labels: Callable[[Source], Place]
    contrasted: list[Hashable]
    results: xr.Dataset

    def title(self, part: Expression, outer: bool = True) -> str:
        match part:
            case Arithmetic(symbol="*", parts=(Number(value=-1), negated)):
                return _SYMBOLS["-"] + self.title(negated, outer=False)
            case Arithmetic():
                sign = _SYMBOLS.get(part.symbol, part.symbol)
                terms = f" {sign} ".join(self.title(each, outer=False) for each in part.parts)
                return terms if outer else f"({terms})"
        return self.phrase(part).removeprefix("the ")

    def phrase(self, part: Expression) -> str:
        match part:
            case Event():
                return self._event(part)
            case Absolute():
                return f"the size of {self._term(part.parts[0])}"
            case Arithmetic(symbol="/", parts=(_, Number())):
                return " divided by ".join(map(self._term, part.parts))
            case Arithmetic(symbol="/"):
                return "the ratio of {} to {}".format(*map(self._term, part.parts))
            case Arithmetic(symbol="*", parts=(_, Event())):
                return " and ".join(map(self.phrase, part.parts))
            case Arithmetic(symbol="*", parts=(Number(value=-1), negated)):
                return f"minus {self._term(negated)}"
            case Arithmetic():
                return f" {_SIGNS[part.symbol]} ".join(map(self._term, part.parts))
            case Source(text=Call() as call):
                return self._quantity(call, part) + self._contrast(part)
            case Operation(text=Call() as call):
                return self._measure(call, part.parts[0])
        return str(part)

    def _term(self, part: Expression) -> str:
        """Within a longer phrase, where arithmetic needs brackets."""
        return f"({self.phrase(part)})" if isinstance(part, Arithmetic) else self.phrase(part)

    def _event(self, event: Event) -> str:
        effect = event.parts[0]
        low, high, _ = event.bounds
        against_zero = {low, high} in ({0, math.inf}, {-math.inf, 0})
        if isinstance(effect, Arithmetic) and effect.symbol == "-" and against_zero:
            left, right = map(self.phrase, effect.parts)
            return f"{left} is {event.bounds.relation} {right}"
        return f"{self.phrase(effect)} is {event.bounds}"

    def _quantity(self, call: Call, source: Source) -> str:
        if call.name == "smallest":
            return f"the least estimate among {series(map(str, call.arguments))}"
        if _is_derived(source):
            return f"the quantity {call.name!r}"
        if "target" in call.keywords:
            return self._target(call.keywords["target"], source)
        if call.name == "true_error":
            return noun(call) + self._deployment(source)
        if call.name == "picks":
            name, *by = call.arguments
            return f"the choice of {name} by {by[0] or 'tuning'}"
        if call.name in _CHOICES:
            return f"{noun(call)} of the model chosen by {call.arguments[0] or 'tuning'}"
        estimator = self._estimator(source)
        return f"{noun(call)} of {estimator}" if estimator else noun(call)

    def _measure(self, call: Call, first: Expression) -> str:
        if call.name == "probability":
            return f"the probability that {self.phrase(first)}"
        if call.name in _STATISTICS and isinstance(call.arguments[0], Expression):
            level = f"the {show(call.arguments[1])} quantile" if call.name == "quantile" else ""
            return f"{level or noun(call)} of {self._term(first)}"
        source = next(first.sources())
        name = noun(call)
        if call.name == "variance_component":
            name += f" {call.arguments[1]!r}"
        estimator = self._estimator(source)
        whose = estimator + self._contrast(source) if estimator else self.phrase(source)
        target = call.keywords.get("target")
        if target is None and call.name in TARGETED:
            if not _names_a_target(self.effect):
                return f"{name} of {whose}{self._deployment(source)}"
            target = "conditional"
        return f"{name} of {whose}" + (f" for {self._target(target, source)}" if target else "")

    def _target(self, target: str, source: Source) -> str:
        return described(target).title + (self._deployment(source) if target in TARGETS else "")

    def _estimator(self, source: Source) -> str:
        if _is_derived(source):  # it may be any function of the estimator that it was read from
            return ""
        return str(self.labels(source).get("estimator", ""))

    def _contrast(self, source: Source) -> str:
        """The labels in which this source differs from the others."""
        labels = self.labels(source)
        own = [_labelled(str(d), show(labels[d])) for d in self.contrasted if d in labels]
        return f" for {series(own)}" if own else ""

    def _deployment(self, source: Source) -> str:
        """The first deployment of the generator that this source is read for, if it has a name."""
        results = self.results
        if "deployed_error" not in results:
            return ""
        generator = self.labels(source).get("generator")
        if generator is not None and "generator" in results.dims:
            results = results.sel(generator=generator)
        return usual_deployment(results)


def _is_derived(source: Source) -> bool:
    name = source.text.name if isinstance(source.text, Call) else ""
    return isinstance(source, EstimateSource) and name != "estimate"


def _names_a_target(part: Expression) -> bool:
    if not isinstance(part, Operation):
        return False
    own = isinstance(part.text, Call) and "target" in part.text.keywords
    return own or any(map(_names_a_target, part.parts))


def _labelled(dim: str, label: str) -> str:
    return f"n = {label}" if dim == "n" else f"{dim} {label}"
