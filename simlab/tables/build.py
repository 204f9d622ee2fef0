"""Give each column of a frame its role, and assemble the Table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simlab.core.errors import InputError
from simlab.core.text import count
from simlab.tables.column import Column
from simlab.tables.features import (
    COPY,
    ROW_NUMBERS,
    Feature,
    numbers_records,
    objection,
    read_feature,
)
from simlab.tables.table import Table
from simlab.tables.target import TargetColumn, own_classes, read_target
from simlab.tables.values import Reader
from simlab.tables.wording import find, option


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns, under the frame's own names."""

    target: str
    groups: str | None
    drop: set[str]
    include: set[str]
    categorical: set[str]

    @classmethod
    def of(
        cls, names: list[str], target: object, groups: object, *lists: Sequence[object]
    ) -> "Roles":
        """Match the names given, `lists` being drop, include and categorical."""
        drop, include, categorical = ({find(name, names) for name in each} for each in lists)
        group = None if groups is None else find(groups, names)
        roles = cls(find(target, names), group, drop, include, categorical)
        if roles.target in {group, *drop, *include}:
            raise InputError(
                f"{roles.target!r} is the target, so it cannot be in groups, drop or include."
            )
        if both := drop & include:
            raise InputError(f"{min(both)!r} is in both drop and include. Choose one.")
        return roles


def build(
    frame: pd.DataFrame,
    roles: Roles,
    *,
    missing: Sequence[object],
    task: str | None,
    decimal: str | None,
    delimiter: str | None = None,
    notes: Sequence[str] = (),
) -> Table:
    """The Table of a frame of cells whose names are distinct."""
    columns = {
        name: Column.of(name, frame[name], missing, name in roles.categorical)
        for name in frame.columns
        if name not in roles.drop or name == roles.groups
    }
    reader = Reader.of(columns.values(), decimal, delimiter)
    is_file = frame.index.name == "line"
    target = None if is_file else own_classes(frame[roles.target], columns[roles.target], task)
    target = target or read_target(columns[roles.target], reader, task)
    cells = {name: each.take(target.known) for name, each in columns.items()}
    del columns[roles.target]
    for name in frame.columns.difference(list(cells), sort=False):
        with suppress(InputError):  # a dropped column may hold anything
            cells[name] = Column.of(name, frame[name], missing).take(target.known)
    left_out = {name: "as asked" for name in frame.columns if name in roles.drop}
    groups = None
    if roles.groups is not None:
        groups = _groups(cells[roles.groups], reader)
        if roles.groups not in roles.include:
            del columns[roles.groups]
    features, reasons = _features(columns, roles, frame.columns[0], target, reader)
    left_out |= reasons
    if not features:
        why = "".join(f" Left out {name!r}: {reason}." for name, reason in left_out.items())
        raise InputError(f"There is no feature to predict {roles.target!r} from.{why}")
    table = Table(
        X=np.column_stack([feature.values for feature in features.values()]),
        columns=tuple(features),
        levels=tuple(feature.levels for feature in features.values()),
        y=target.y,
        task=target.task,
        groups=groups,
        target=roles.target,
        missing_targets=int((~target.known).sum()),
        kept=target.known,
        left_out=tuple(left_out.items()),
        notes=(*notes, *reader.notes, *_repeats(features, target)),
        cells=cells,
        included=frozenset(roles.include),
        header=tuple(frame.columns),
    )
    if is_file:
        _check_totals(table, int(frame.index[target.known][-1]))
    return table


def _features(
    columns: dict[str, Column], roles: Roles, first: str, target: TargetColumn, reader: Reader
) -> tuple[dict[str, Feature], dict[str, str]]:
    """The features, and for each other column why it is not one."""
    features, reasons = {}, {}
    counters = []  # what only their values speak against, such as years
    for name, column in columns.items():
        asked = name in roles.include | roles.categorical
        why = None if asked else objection(column, name == first)
        if why is None or (why == ROW_NUMBERS and len(columns) == 1):
            feature = read_feature(column.take(target.known), reader)
            if np.isnan(feature.values).all():
                reasons[name] = "it is empty"
                continue
            why = None if name in roles.include else _useless(feature, target)
            if why is None:
                features[name] = feature
                continue
            if why == ROW_NUMBERS:
                counters.append((name, feature))
        reasons[name] = f"{why}. To use it, pass {option('include', name, many=True)}"
        if "identifier" in why and len(column.cells) <= len(column.codes) / 2 and not roles.groups:
            reasons[name] += f"; to keep its rows in one fold, {option('groups', name)}"
    if not features and len(counters) == 1:
        features = dict(counters)
        reasons = {name: why for name, why in reasons.items() if name not in features}
    return features, reasons


def _useless(feature: Feature, target: TargetColumn) -> str | None:
    values, levels = feature
    gaps = np.isnan(values)
    if np.nanmin(values) == np.nanmax(values):
        return "it is constant" + (" apart from its missing values" if gaps.any() else "")
    if not gaps.any():
        shown = values if levels is None else np.array(levels)[values.astype(np.intp)]
        if shown.tolist() == target.y.tolist():
            return COPY
    if levels is None and numbers_records(values, target.y):
        return ROW_NUMBERS
    return None


def _groups(column: Column, reader: Reader) -> NDArray[np.int64]:
    codes, levels = reader.labels(column)
    if (gaps := np.isnan(codes)).any():
        raise InputError(
            f"The groups in {column.name!r} are missing for {count(int(gaps.sum()), 'row')}, first "
            f"{column.place(int(gaps.argmax()))}. Give every row a group."
        )
    if len(levels) < 2:
        raise InputError(f"{column.name!r} puts all rows in one group, but a split needs two.")
    return codes.astype(np.int64)


def _repeats(features: dict[str, Feature], target: TargetColumn) -> list[str]:
    """Warn of rows entered twice. With only a few distinct values, rows repeat by chance."""
    rows = pd.DataFrame(dict(enumerate([target.y, *(each.values for each in features.values())])))
    copies = int(rows.duplicated().sum())
    if not copies or np.log(rows.nunique()).sum() < np.log(10 * len(rows) ** 2):
        return []
    return [
        f"Kept {count(copies, 'exact repeat')} of earlier rows. A row with copies on both sides "
        "of a split makes a model look better than it is."
    ]


def _check_totals(table: Table, line: int) -> None:
    """Refuse a last row that sums the others under a label that was not recognised, or none."""
    if table.task != "regression" or len(table.y) < 6:
        return
    numbers = np.column_stack([table.y, table.X[:, [each is None for each in table.levels]]])
    last = numbers[-1]
    sums = np.nansum(numbers[:-1], axis=0)
    summed = np.isclose(last, sums, rtol=1e-4, atol=0) & (np.count_nonzero(numbers, axis=0) > 4)
    if summed[0] and (summed | np.isnan(last)).mean() > 0.5:
        raise InputError(
            f"Line {line} holds the sums of the rows above it, so it is not an observation. "
            f"Leave it out with {option('skip', line, many=True)}."
        )
