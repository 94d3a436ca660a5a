import csv

import numpy as np
import pytest

from app.errors import Invalid
from app.keystrokes.training.table import Table, read_table, repeated, write_table

HEADER = "typist,sample,key,down_ms,up_ms\n"
CLEAN = HEADER + "b,1,x,0,80.5\nb,1, ,120,\nb,2,x,0,70\na,1,x,0,60\n"


def read(tmp_path, content, encoding="utf-8"):
    (path := tmp_path / "table.csv").write_bytes(content.encode(encoding))
    return read_table(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "Typing study\n\n" + CLEAN + "\n,,,,\n",
        CLEAN.replace("typist,sample", " Typist , SAMPLE"),
        CLEAN.replace("120,", "120,NA"),
        HEADER + "b,2,x,0,70\na,1,x,0,60\nb,1, ,120,\nb,1,x,0,80.5",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    table = read(tmp_path, content)
    assert list(zip(table.typist, table.sample, table.key, table.down_ms, strict=True)) == [
        ("b", 1, "x", 0),
        ("b", 1, " ", 120),
        ("b", 2, "x", 0),
        ("a", 1, "x", 0),
    ]
    np.testing.assert_array_equal(table.up_ms, [80.5, np.nan, 70, 60])
    assert table.spans() == [slice(0, 2), slice(2, 3), slice(3, 4)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_table_saved_as_unicode_text_by_excel_reads_the_same(tmp_path, encoding):
    text = "\ufeff" + CLEAN.replace(",", "\t").replace("\n", "\r\n").replace("x", "é")
    table = read(tmp_path, text, encoding)
    assert list(table.key) == ["é", " ", "é", "é"]
    np.testing.assert_array_equal(table.up_ms, [80.5, np.nan, 70, 60])


def test_an_accent_is_the_same_whether_composed_or_not(tmp_path):
    table = read(tmp_path, HEADER + "\u00e9,1,\u00e9,0,60\ne\u0301,2,e\u0301,0,60\n")
    assert list(table.typist) == list(table.key) == ["\u00e9"] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header line names typist"),
        ("typist,sample,key,down_ms\na,1,x,0\n", "no header line names up_ms"),
        (HEADER, "no rows"),
        (HEADER + "a,1,x,0,5\n\n \na,1,x,soon,9\n", "line 5: down_ms is not a number"),
        (HEADER + 'a,1,x,"1,200",1300\n', "line 2: down_ms may have `,` as a thousands"),
        (HEADER.replace(",", ";") + "a;1;x;0;5,5\na;1;x;9;1.200\n", "line 3: up_ms may have `.`"),
        (HEADER + "a,1,x,inf,9\n", "line 2: down_ms is not a number"),
        (HEADER + "a,1,x,,9\n", "line 2: down_ms has no value"),
        (HEADER + "a,1.5,x,0,9\n", "line 2: sample is not a whole number"),
        (HEADER + "a,1,x,0,5\na,1,x,7\n", "line 3: the row does not have the header's 5 cells"),
        (HEADER + "a,1,x,9,5\n", "line 2: up_ms is before down_ms"),
        ("input," + HEADER + "mouse,a,1,x,0,5\n", "line 2: input is not keyboard"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(Invalid, match=message):
        read(tmp_path, content)


def test_every_key_survives_writing_and_none_is_a_formula(tmp_path):
    keys = np.array([*map(chr, range(32, 127)), "é", "NA", "Backspace"], dtype=object)
    down_ms = np.arange(len(keys)) * 100.25
    table = Table(repeated("=1+1", len(keys)), np.ones(len(keys), int), keys, down_ms, down_ms + 1)
    write_table(table, path := tmp_path / "new" / "table.csv")

    with path.open(encoding="utf-8", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]
    again = read_table(path)
    assert (list(again.key), set(again.typist)) == (list(keys), {"=1+1"})
    np.testing.assert_array_equal(again.down_ms, down_ms)


def test_paths_that_cannot_be_used_are_explained(tmp_path):
    with pytest.raises(Invalid, match="No such file"):
        read_table(tmp_path / "missing.csv")
    with pytest.raises(Invalid, match="Is a directory"):
        write_table(read(tmp_path, CLEAN), tmp_path)
