import csv

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from app.errors import Invalid
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.importers.cmu import HOLDS, INTERVALS

KLICKE = (
    b'"","DownTime","UpTime","DownEvent","TextChange"\r\n'
    b'"1",100,150,"Leftclick","NoChange"\r\n'
    b'"2",200,400,"Shift","NoChange"\r\n'
    b'"3",300,380,"I","I"\r\n'
    b'"4",500,560,"Space"," "\r\n'
    b'"5",700,790,"Backspace","it\x92s, ""so"""\r\n'
)
EMOSURV_COLUMNS = (
    "emotionIndex;index;keyCode;keyDown;keyUp;D1U1;D1U2;D1D2;U1D2;U1U2;D1U3;D1D3;answer"
)
EMOSURV_KEYS = [
    # user, mood, key, hold, time to the next press
    (7, "N", r"\u0010", "300", "100"),
    (7, "N", "O", "90", "150"),
    (7, "N", '";"', "-1,58E+12", "200"),
    (7, "N", r"\b", "80,5", ""),
    (7, "H", " ", "70", "1,58E+12"),
    (7, "H", r"\u0011", "60", "500"),
    (8, "H", "a", "1,58E+12", ""),
]


def rows(table):
    ups = [None if np.isnan(up) else up for up in table.up_ms]
    return list(zip(table.typist, table.sample, table.key, table.down_ms, ups, strict=True))


def write_emosurv(path, free_text):
    lines = [f"{'_id;userid' if free_text else 'userId'};{EMOSURV_COLUMNS}"]
    for index, (user, mood, key, hold, to_next) in enumerate(EMOSURV_KEYS):
        line = f"{user};{mood};{index};{key};1,58E+12;1,58E+12;{hold};;{to_next};;;;;"
        lines.append(f"id{index};{line}" if free_text else line)
    path.write_text("\n".join(lines))
    return path


def test_a_published_klicke_file_is_one_typists_essay(tmp_path):
    (path := tmp_path / "123.csv").write_bytes(KLICKE)
    assert rows(IMPORTERS["klicke"](path)) == [
        ("123", 1, "Other", 100, 150),
        ("123", 1, "I", 300, 380),
        ("123", 1, " ", 500, 560),
        ("123", 1, "Backspace", 700, 790),
    ]


def test_a_klicke_folder_has_a_typist_for_each_file(tmp_path):
    for name in ("2.csv", "1.CSV", "notes.txt", "._1.csv"):
        (tmp_path / name).write_bytes(KLICKE)
    assert list(IMPORTERS["klicke"](tmp_path).typist) == ["1"] * 4 + ["2"] * 4


def test_condensed_klicke_gets_release_times(tmp_path):
    cells = {"typist": [3, 3], "key": ["a", " "], "down_ms": [10, 200], "hold_ms": [90, None]}
    pyarrow.parquet.write_table(pa.table(cells), path := tmp_path / "klicke.parquet")
    assert rows(IMPORTERS["klicke"](path)) == [("3", 1, "a", 10, 100), ("3", 1, " ", 200, None)]


@pytest.mark.parametrize("name", ["aalto", "villani", "neuroqwerty"])
def test_condensed_free_text_keeps_its_samples_and_groups(tmp_path, name):
    columns = {
        "typist": [7, 7, 8],
        "sample": [1, 0, 0],
        "key": ["b", "a", "Other"],
        "down_ms": [5, 100, 0],
        "hold_ms": [80, -1, 60],
        "parkinsons": [True, True, False],
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "set.parquet")
    table = IMPORTERS[name](tmp_path / "set.parquet")
    assert table.key.tolist() == ["a", "b", "Other"] and table.sample.tolist() == [0, 1, 0]
    np.testing.assert_array_equal(table.up_ms, [np.nan, 85, 60])
    assert table.groups() == {"7": "with Parkinson's", "8": "without Parkinson's"}

    del columns["sample"]
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "set.parquet")
    with pytest.raises(Invalid, match="expected a Parquet file with typist, sample"):
        IMPORTERS[name](tmp_path / "set.parquet")


def test_cmu_seconds_become_times_in_ms_and_repetitions_count_across_days(tmp_path):
    header = ",".join(["subject", "sessionIndex", "rep", *HOLDS, *INTERVALS])
    line = ",".join(["s002", "3", "7", *["0.0905"] * 11, *["0.2"] * 10])
    (path := tmp_path / "cmu.csv").write_text(f"{header}\n{line}\n")
    keys = [*".tie5Roanl", "Enter"]
    expected = [("s002", 107, key, 200 * at, 200 * at + 90.5) for at, key in enumerate(keys)]
    assert rows(IMPORTERS["cmu"](path)) == expected

    path.write_text(f"{header}\n{line}\n{line}\n")
    with pytest.raises(Invalid, match="line 3: rep comes twice"):
        IMPORTERS["cmu"](path)

    path.write_text(f"{header}\n{line}\nTotal,9,{line.split(',', 2)[2]}\n")
    with pytest.raises(Invalid, match="line 3: sessionIndex is not between 1 and 8"):
        IMPORTERS["cmu"](path)


@pytest.mark.parametrize(
    ("content", "input"),
    [
        ("user,session,timepress,timerelease,keycode,keyname\n4,0,0,78,105,numpad_9\n", "keypad"),
        ("user,session,keyname,timepress,timerelease\n4,0,9,0,78\n", "touch"),
    ],
)
def test_each_monaco_file_is_known_by_its_content(tmp_path, content, input):
    (path := tmp_path / "renamed.csv").write_text(content)
    table = IMPORTERS["monaco"](path)
    assert (rows(table), list(table.input)) == ([("4", 1, "9", 0, 78)], [input])


@pytest.mark.parametrize("free_text", [False, True])
def test_emosurv_times_are_rebuilt_from_its_durations(tmp_path, free_text):
    assert rows(IMPORTERS["emosurv"](write_emosurv(tmp_path / "typing.csv", free_text))) == [
        ("7", 1, "O", 100, 190),
        ("7", 1, ";", 250, None),
        ("7", 1, "Backspace", 450, 530.5),
        ("7", 2, " ", 0, 70),
        ("7", 3, "Other", 0, 60),
        ("8", 1, "a", 0, None),
    ]


def test_both_emosurv_files_together_keep_their_samples_apart(tmp_path):
    write_emosurv(tmp_path / "fixed.csv", free_text=False)
    write_emosurv(tmp_path / "free.csv", free_text=True)
    assert len(IMPORTERS["emosurv"](tmp_path).spans()) == 8


@pytest.mark.parametrize("name", IMPORTERS)
@pytest.mark.parametrize("source", ["other.csv", "other.parquet", "missing.csv", "empty"])
def test_a_wrong_source_is_named(tmp_path, name, source):
    (tmp_path / "empty").mkdir()
    for file in ("other.csv", "other.parquet"):
        (tmp_path / file).write_bytes(b"a,b\n1,\xff\x00\r2\n")
    with pytest.raises(Invalid, match=source):
        IMPORTERS[name](tmp_path / source)


def test_real_cmu_agrees_with_the_columns_that_the_importer_does_not_read(data):
    path = data / "keystrokes" / "DSL-StrongPasswordData.csv"
    table = IMPORTERS["cmu"](path)
    with path.open() as file:
        published = [[float(row[n]) for n in row if n[:3] == "UD."] for row in csv.DictReader(file)]
    flights_ms = table.down_ms.reshape(-1, 11)[:, 1:] - table.up_ms.reshape(-1, 11)[:, :-1]
    np.testing.assert_allclose(flights_ms, np.array(published) * 1000, atol=0.11)
    assert (len(set(table.typist)), table.sample.max()) == (51, 400)


@pytest.mark.parametrize(
    ("file", "typists"), [("monaco-keypad.csv", 30), ("monaco-mobile.csv", 51)]
)
def test_real_monaco_has_twenty_entries_of_one_number(data, file, typists):
    table = IMPORTERS["monaco"](data / "keystrokes" / file)
    assert len(table.spans()) == typists * 20
    assert {"".join(table.key[span]) for span in table.spans()} == {"9141937761Enter"}


def test_real_published_klicke_agrees_with_the_condensed_file(data):
    table = IMPORTERS["klicke"](data / "keystrokes" / "klicke-raw")
    condensed = pyarrow.parquet.read_table(
        data / "keystrokes" / "klicke.parquet", filters=[("typist", "=", 0), ("key", "!=", "Other")]
    )
    first = table.take((table.typist == table.typist[0]) & (table.key != "Other"))
    assert len(table.spans()) == 3
    assert list(first.key) == condensed["key"].to_pylist()
    assert list(first.up_ms - first.down_ms) == condensed["hold_ms"].to_pylist()
