"""What each column is taken for, and what the user is told."""

import numpy as np
import pandas as pd
import pytest

from simlab.core.errors import InputError
from simlab.tables import from_frame

Y = [0.3, 1.7, 2.2, -0.4, 5.1, 0.9]
BASE = [2.5, 0.1, 7.0, 3.3, 1.2, 9.9]


def read(cells, name="a", y=Y, **options):
    return from_frame(pd.DataFrame({name: cells, "base": BASE}), y, **options)


def told(table):
    return " ".join(table.describe())


@pytest.mark.parametrize(
    ("text", "value"),
    [("$1,200.50", 1200.5), ("(3.5)", -3.5), ("1,5 €", 1.5), ("12.3%", 0.123), ("5 mg", 5),
     ("1'200", 1200), ("1,5E-3", 0.0015), ("1,23,456.5", 123456.5), ("+.5", 0.5), ("007", 7)],
)  # fmt: skip
def test_spellings(text, value):
    assert read([text, "0"] * 3).X[0, 0] == value


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "<5", "3", "4", "6"], "'<5' in row 2.*--missing"),
        ([1, 2, np.inf, 3, 4, 6], "finite"),
        (["1", "2", "-Inf", "3", "4", "6"], "--missing=-Inf"),
        (["5%", "0.2"] * 3, "one unit"),
        (["$5", "€2"] * 3, "one unit"),
        (["1.5", "2,5", "1,234"] * 2, "both marks"),
        ([[1], [2]] * 3, "--drop a"),
    ],
)
def test_doubtful_numbers_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


def test_missing_values_of_the_users_own():
    cells = [1.5, -999, 2, "-999.0", "Refused", np.inf]
    table = read(cells, missing=["-999", "refused", "inf"])
    np.testing.assert_array_equal(table.X[:, 0], [1.5, np.nan, 2, np.nan, np.nan, np.nan])
    assert "--missing=-999" in told(read([1, 2, -999, 4, 4, 3]))


@pytest.mark.parametrize(
    ("cells", "options", "levels"),
    [
        (["None", "Mild", "Severe"], {}, ("Mild", "None", "Severe")),
        (["NA", "EU", "AS"], {}, ("AS", "EU", "NA")),
        (["NA", "red", "blue"], {}, ("blue", "red")),
        (["NA", "red", "blue"], {"categorical": "a"}, ("blue", "NA", "red")),
        (["Male ", "male", "Female"], {}, ("Female", "Male")),
        (["AA", "Aa", "aa"], {}, ("AA", "Aa", "aa")),
        (["AA", "Aa", "unknown"], {}, ("AA", "Aa", "unknown")),
        (["II", "ii", "III"], {}, ("II", "III")),
        (["<=50K", "<=50K.", ">50K"], {}, ("<=50K", ">50K")),
        ([True, "FALSE", "true"], {}, ("False", "True")),
        ([10, 2.0, "NA"], {"categorical": ["A"]}, ("2", "10")),
        (["1.1", "1.10", "2"], {"categorical": "a"}, ("1.1", "1.10", "2")),
        (["1 day", "1 week", "2 weeks"], {}, ("1 day", "1 week", "2 weeks")),
    ],
)
def test_levels_whatever_the_order(cells, options, levels):
    forward, backward = read(cells * 2, **options), read(cells[::-1] * 2, **options)
    assert forward.levels[0] == backward.levels[0] == levels
    np.testing.assert_array_equal(forward.X[:, 0], backward.X[::-1, 0])


@pytest.mark.parametrize(
    ("name", "cells", "why"),
    [
        ("PatientID", [7, 7, 9, 9, 4, 4], "--groups PatientID"),
        ("Subject", [107, 23, 9, 19, 4, 41], "identifier"),
        ("subject", ["S1", "S2", "S3"] * 2, "--groups subject"),
        ("X", [3, 1, 2, 6, 5, 4], "numbers the rows"),
        ("Unnamed: 0", [3, 11, 2, 6, 5, 4], "unnamed index"),
        ("who", list("abcdef"), "free text"),
        ("seen", pd.date_range("2024-01-01", periods=6), "dates"),
        ("seen", ["13/01/2024", "02/03/2024"] * 3, "dates"),
        ("seen", [20240113, 20240302] * 3, "dates"),
        ("start_date", [45000, 45100] * 3, "dates"),
        ("site", ["x"] * 6, "constant"),
        ("answer", Y, "copy of the target"),
    ],
)
def test_left_out_unless_asked_for(name, cells, why):
    table = read(cells, name)
    assert table.columns == ("base",)
    assert why in told(table)
    assert read(cells, name, include=name).columns == (name, "base")


@pytest.mark.parametrize("name", ["age", "lipid", "acid", "number of visits", "body mass index"])
def test_distinct_whole_numbers_are_a_feature(name):
    assert read([31, 45, 52, 28, 60, 19], name).columns[0] == name


def test_a_design_from_one_to_n_is_a_feature():
    assert from_frame({"dose": range(1, 7)}, Y).columns == ("dose",)
    assert from_frame({"base": BASE, "day": range(1, 7)}, Y).columns == ("base", "day")


@pytest.mark.parametrize(
    "other", [{}, {"Unnamed: 0": range(30)}, {"row": range(1, 31)}, {"site": ["x"] * 30}]
)
def test_years_are_a_feature_where_nothing_else_is(other):
    y = np.random.default_rng(0).normal(size=30)
    table = from_frame(other | {"year": range(1950, 1980)}, y)
    assert table.columns == ("year",)
    assert [name for name, _ in table.left_out] == list(other)


def test_of_two_counters_the_user_must_choose():
    y = np.random.default_rng(0).normal(size=30)
    with pytest.raises(InputError, match=r"--include year\).*--include ticket"):
        from_frame({"year": range(1950, 1980), "ticket": range(7001, 7031)}, y)


def test_included_dates_are_days():
    assert read(["13/01/1970", "02/03/1970"] * 3, include="a").X[:2, 0].tolist() == [12, 60]
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        read(["01/02/2024", "02/03/2024"] * 3, include="a")


@pytest.mark.parametrize(
    ("y", "asked", "task", "expected"),
    [
        (["b", "a ", "b"], None, "classification", ["b", "a ", "b"]),
        ([True, False, True], None, "classification", ["True", "False", "True"]),
        ([True, False, True], "regression", "regression", [1.0, 0.0, 1.0]),
        ([2.0, 1.0, 2.0], None, "classification", [2, 1, 2]),
        ([2, 1, 2], "regression", "regression", [2.0, 1.0, 2.0]),
        ([1, 2, 3], None, "regression", [1.0, 2.0, 3.0]),
        ([1, 2, 3], "classification", "classification", [1, 2, 3]),
    ],
)
def test_task(y, asked, task, expected):
    table = read(BASE, y=y * 2, task=asked)
    assert (table.task, table.y.tolist()) == (task, expected * 2)
    assert table.y.dtype.kind == np.array(expected).dtype.kind


@pytest.mark.parametrize(
    ("y", "task", "message"),
    [
        ([0, 1, 0, 1, "died", 1], None, "'died' in row 4"),
        ([0, 1, 0, 1, "died", 1], "classification", "'died' in row 4"),
        (["a", "b"] * 3, "regression", "needs numbers"),
        ([1] * 6, None, "same value"),
        ([1, 2], None, "but X has 6 rows"),
        (Y, "regresion", "Did you mean 'regression'"),
        (pd.Series(Y)[::-1], None, "another order"),
    ],
)
def test_bad_targets(y, task, message):
    with pytest.raises(InputError, match=message):
        read(BASE, y=y, task=task)


def test_rows_without_a_target_leave_no_trace():
    y = [1.5, None, 2, "n/a", 4, 5]
    table = read(list("bzazab"), y=y, groups=["u", None, "v", "w", "v", "u"])
    assert (table.levels[0], table.X[:, 0].tolist()) == (("a", "b"), [1, 0, 0, 1])
    assert table.groups.tolist() == [0, 1, 1, 0]
    assert "Left out 2 rows with no target." in table.describe()


def test_groups():
    table = read([2**60, 2**60 + 1, 5] * 2, groups=" A")
    assert (table.columns, len(set(table.groups))) == (("base",), 3)
    with pytest.raises(InputError, match="first in row 1"):
        read(["u", None, "v"] * 2, groups="a")


def test_pandas_types_and_the_frame_is_unchanged():
    frame = pd.DataFrame(
        {
            "count": pd.array([4, None, 2, 2, 9, 1], dtype="Int64"),
            "site": pd.Categorical([3, 1, 3, None, 1, 1], categories=[3, 2, 1]),
            "y": Y,
        },
        index=[5, 5, 3, 2, 1, 0],
    )
    before = frame.copy()
    table = from_frame(frame, frame["y"])
    assert table.levels == (None, ("1", "3"))
    np.testing.assert_array_equal(table.X.T, [[4, np.nan, 2, 2, 9, 1], [1, 0, 1, np.nan, 0, 0]])
    pd.testing.assert_frame_equal(frame, before)


def test_repeated_rows_are_pointed_out():
    X = np.random.default_rng(0).normal(size=(20, 4))[[*range(20), 0]]
    assert "1 exact repeat" in told(from_frame(X[:, 1:], X[:, 0]))


def test_a_table_prints_as_what_was_read():
    assert repr(read(list("aabbcc"))).startswith("Read 6 rows and 2 features.\nThe task")


def test_a_trailing_minus_is_a_sign():
    values = read(["1.5-", "2", "3-", "4.25-", "5", "6-"]).X[:, 0]
    assert values.tolist() == [-1.5, 2, -3, -4.25, 5, -6]
