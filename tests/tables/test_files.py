"""However a table is saved, it reads as the clean file does, or the message names the cause."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlab.core.errors import InputError
from simlab.tables import files, from_frame, load_table, read_table

CLEAN = "age,city,dose,y\n31,Zürich,0.5,1.25\n45,Oslo,,2.5\n52,Zürich,1200.75,-3\n28,Oslo,2,4\n"
SEMI = CLEAN.replace(",", ";").replace(".", ",")
HEAD, *BODY = CLEAN.splitlines(keepends=True)
X = [[31, 1, 0.5], [45, 0, np.nan], [52, 1, 1200.75], [28, 0, 2]]


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def assert_clean(table):
    np.testing.assert_array_equal(table.X, X)
    assert table.y.tolist() == [1.25, 2.5, -3, 4]
    assert table.levels == (None, ("Oslo", "Zürich"), None)
    assert [name.lower() for name in table.columns] == ["age", "city", "dose"]


FORMS = {
    "clean": CLEAN,
    "units": HEAD + "(years),,[mg],(kg)\n" + "".join(BODY),
    "bare units": HEAD + "years,,mg/m2,$\n" + "".join(BODY),
    "full stop": CLEAN.replace("28,Oslo", "28,Oslo."),
    "full width": CLEAN.replace("28,Oslo", "28,\uff2f\uff53\uff4c\uff4f"),
    "summaries": CLEAN + "Mean,,401,1.2\nSD,,692,3\n",
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMI,
    "thousands": SEMI.replace("1200", "1.200"),
    "spaced thousands": SEMI.replace("1200", "1\u202f200"),
    "quoted thousands": CLEAN.replace("1200.75", '"1,200.75"'),
    "one decimal comma": CLEAN.replace("0.5", '"0,5"'),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": SEMI.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + SEMI,
    "title": "Trial of y, 2024\n\n" + SEMI,
    "padded title": "Trial,,,\nTarget,y,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "index": "," + HEAD + "".join(f"{k},{line}" for k, line in enumerate(BODY)),
    "capitals": HEAD.upper() + "".join(BODY),
    "spaces": CLEAN.replace(",", " , "),
    "n/a": CLEAN.replace(",,", ",n/a,"),
    "dash": CLEAN.replace(",,", ",-,"),
    "minus": CLEAN.replace("-", "\u2212"),
    "decomposed": CLEAN.replace("ü", "u\u0308", 1),
    "total": CLEAN + "Total,,1203.25,4.75\nSource: the clinic\n",
    "joined files": HEAD + "".join(BODY[:2]) + HEAD + "".join(BODY[2:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(save, form):
    assert_clean(load_table(save(FORMS[form]), "y"))


@pytest.mark.parametrize("form", ["title", "padded title", "windows", "total"])
def test_read_table_needs_no_target(save, form):
    frame = read_table(save(FORMS[form]))
    assert frame["y"].tolist() == [1.25, 2.5, -3, 4]
    assert_clean(from_frame(frame, "y"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEAD, "no rows"),
        ("1,2\n3,4\n", "no header"),
        (CLEAN.replace("0.5", "0,5"), "Line 2 has 5 cells"),
        (CLEAN.replace(",,", ","), "Line 3 has 3 cells"),
        ("a,y,b\n1,2,3\n1,5,2,\n4,5,6\n", "Line 3 has 4 cells"),
        (CLEAN.replace("age", "dose"), "1, 3 are all named 'dose'"),
        ('y,a\n1,b\n2,"c\n3,d\n4,b\n', "line 3.*unclosed"),
        (CLEAN.replace(",y", ",yy"), "Did you mean 'yy'"),
        (CLEAN.replace(",", " "), "--delimiter space"),
        (b"\xd0\xcf\x11\xe0", r"\.xls"),
        (b"PK\x03\x04 cut short", "not a readable"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
    ],
)
def test_refusals_name_the_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        load_table(save(content), "y")


def test_a_nul_character_is_named(save):
    with pytest.raises(InputError, match="Line 3 has a NUL"):
        load_table(save(CLEAN.replace("45,Oslo", "45,Os\0lo")), "y")


def test_a_first_row_of_spoilt_numbers_is_not_taken_for_units(save):
    with pytest.raises(InputError, match="'about 4' on line 2"):
        load_table(save(HEAD + "old,,<1,about 4\n" + "".join(BODY)), "y")


def test_absent_file(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load_table(tmp_path / "none.csv", "y")


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_an_ambiguous_number_needs_evidence_or_the_option(save, cell, point, comma):
    path = save(f"a;y\n{cell};1\n7;2\n8;3\n")
    with pytest.raises(InputError, match=r"line 2.*--decimal ,"):
        load_table(path, "y")
    assert load_table(path, "y", decimal=".").X[0, 0] == point
    assert load_table(path, "y", decimal=",").X[0, 0] == comma
    assert load_table(save(f"a;y\n{cell};1.5\n7;2\n8;3\n"), "y").X[0, 0] == point
    assert load_table(save(f"a;y\n{cell};1,5\n7;2\n8;3\n"), "y").X[0, 0] == comma


def test_a_comma_separated_file_has_decimal_points(save):
    assert load_table(save("a,y\n1.234,1\n7,2\n8,3\n"), "y").X[0, 0] == 1.234


def test_reading_options(save):
    units = HEAD + "years,name,mg,kg\n" + "".join(BODY)
    with pytest.raises(InputError, match="'kg' on line 2"):
        load_table(save(units), "y")
    assert_clean(load_table(save(units), "y", skip=2))
    assert_clean(load_table(save("y,b,c,d\n" + CLEAN), "y", header=2))
    assert_clean(load_table(save(CLEAN.encode("cp850")), "y", encoding="cp850"))


def test_unlabelled_sums_are_refused(save):
    rows = [(3, 2), (7, 1), (4, 8), (9, 3), (2, 2), (25, 16)]
    path = save("a,y\n" + "".join(f"{a},{y}\n" for a, y in rows))
    with pytest.raises(InputError, match="--skip 7"):
        load_table(path, "y")
    assert len(load_table(path, "y", skip=[7]).y) == 5


def test_a_category_called_average_is_no_footer(save):
    assert len(load_table(save("a,y\naverage,1\ngood,2\naverage,4\n"), "y").y) == 3


def test_max_is_a_name_and_subtotals_are_pointed_out(save):
    table = load_table(save("who,a,y\nAnn,1,2\nTotal,1,2\nBo,5,3\nMax,2,9\n"), "y")
    assert table.y[-1] == 9
    assert "--skip 3" in " ".join(table.describe())


def test_workbook_and_its_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    book.active.append(["Read me"])
    page = book.create_sheet("Data")
    frame = pd.read_csv(io.StringIO(CLEAN)).astype(object)
    for row in [["Trial"], [], list(frame), *frame.where(frame.notna(), None).to_numpy().tolist()]:
        page.append([None, *row])
    page["D4"] = "0,5"
    book.save(path)
    assert_clean(load_table(path, "y"))
    book.copy_worksheet(page)
    book.save(path)
    with pytest.raises(InputError, match="--sheet Data"):
        load_table(path, "y")
    assert_clean(load_table(path, "y", sheet="data"))


def test_size_limits(save, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        load_table(save(CLEAN * 20), "y")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2000)
    with pytest.raises(InputError, match="unpacked"):
        load_table(save(packed.getvalue()), "y")
    monkeypatch.setattr(files, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="10 cells"):
        load_table(save(CLEAN), "y")


@given(
    seed=st.integers(0, 2**32),
    n=st.integers(3, 30),
    p=st.integers(1, 4),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_floats_survive_exactly(tmp_path_factory, seed, n, p, delimiter, decimal, encoding):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, p + 1)) * 10.0 ** rng.integers(-8, 8, p + 1)
    names = [f"größe {k}" for k in range(p)]
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        rows = [[repr(v).replace(".", decimal) for v in row] for row in values.tolist()]
        csv.writer(file, delimiter=delimiter).writerows([[*names, "y"], *rows])
    table = load_table(path, "y")
    assert list(table.columns) == names
    np.testing.assert_array_equal(np.column_stack([table.X, table.y]), values)
