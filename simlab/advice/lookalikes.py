"""Plausible generators for a table.

Resampling the table's rows would put copies of a row on both sides of a split and flatter every
flexible learner. So rows are synthesised.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simlab.advice.copula import Copula
from simlab.advice.dependent import DependentRows, GroupsLike, SeriesLike
from simlab.advice.responses import responses
from simlab.advice.synthesis import Features, Rows, categorical, encoded, without_gaps
from simlab.core.data import Array, Data
from simlab.core.errors import InputError
from simlab.core.seeds import Stream
from simlab.core.threads import one_thread
from simlab.generators import Population
from simlab.generators.base import Generator
from simlab.own_data.inputs import of_table
from simlab.tables import Table

FEWEST_UNITS = 5
_QUANTILES = {"weaker": 0.16, "stronger": 0.84}  # a volatility one standard error up, and down


@dataclass(frozen=True, eq=False)
class RowsLike(Population):
    """Synthetic rows like a table's. Each dataset is n of them, drawn without replacement; the true
    error is the loss on all the others."""

    table: Table = field(kw_only=True)

    def parameters(self, path: bool = True) -> dict[str, Any]:
        """Seeds follow from these, so none may be fitted: rounding would then change every draw."""
        return {"name": self.name, "table X": self.table.X, "table y": self.table.y}

    def inferred(self) -> dict[str, Any]:
        return super().parameters() | super().inferred()


def lookalikes(table: Table, seed: int = 0) -> dict[str, Generator]:
    """Four generators like the table: linear and flexible, with weaker and stronger signal.

    They keep its groups, or the order of its times. For independent rows each is a population
    of 20 times the table's rows, and at least 4,000. Missing values are not imitated.
    """
    table = without_gaps(table)
    data = dataset(table)
    rng = Stream(seed, "lookalikes").rng(0)
    generators = {}
    with one_thread():  # so that the same table gives the same generators, to the bit
        copula = Copula.of(table.X, categorical(table))
        normals = rng.standard_normal((population_size(data.n), table.X.shape[1]))
        X = encoded(table, copula.inputs(copula.correlated(normals)))
        linear = Features(data.X[0])
        for shape, features in {"linear": linear, "flexible": linear.flexible(rng)}.items():
            fitted = responses(replace(data, X=features(data.X[0])[None]), features(X), rng)
            for strength, response in fitted.items():
                label = f"{shape}, {strength} signal"
                rows = Rows(table, copula, features, response)
                generators[label] = _like(data, rows, X, label, _QUANTILES[strength], seed)
    return generators


def dataset(table: Table) -> Data:
    """The table with its groups or times, if they can be imitated."""
    data = of_table(table).data
    if data.sites is not None:
        raise InputError("Advice does not imitate a map. Use estimate with the sites (--sites).")
    if data.groups is not None and data.times is not None:
        raise InputError(
            "These rows have both groups and times, and advice imitates only one. Give the groups "
            "(--groups) if the model is for new groups, or else the times (--time)."
        )
    for name, units in {"groups": data.groups, "times": data.times}.items():
        if units is not None and (count := len(np.unique(units))) < FEWEST_UNITS:
            raise InputError(
                f"Advice needs at least {FEWEST_UNITS} distinct {name} to learn how they differ, "
                f"but there are {count}. Use estimate, which holds out each in turn."
            )
    return data


def _like(data: Data, rows: Rows, X: Array, label: str, quantile: float, seed: int) -> Generator:
    if data.groups is not None:
        units = data.groups[0]
        law: DependentRows = GroupsLike.of(rows, label, units)
    elif data.times is not None:
        units = data.times[0]
        law = SeriesLike.of(rows, label, units)
    else:
        y = rows.response.at(rows.features(X), rows.response.errors)
        return RowsLike(X, data.class_labels[y] if data.classes else y, label, table=rows.table)
    if data.classes:  # their variance follows from their probabilities
        return law
    return law.with_volatility(units, quantile, Stream(seed, "volatility").rng(0))


def population_size(n: int) -> int:
    """Large enough that scoring on the rest adds under 3% to an estimator's RMSE."""
    return max(4000, 20 * n)
