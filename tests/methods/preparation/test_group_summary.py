"""The summary is checked against pandas, and the map-reduce against opening the same file."""

import socket

import dask
import numpy as np
import pandas as pd
import pytest

import mmdesk
from mmdesk import InputError
from tests.support.catalog import warning_codes

STATISTICS = ["count", "sum", "mean", "std", "min", "max", "median", "distinct", "first", "last"]
SMALL_BLOCKS = {"engine": "dask", "block_mb": 0.002}


def summary(data, **options):
    return mmdesk.run("group_summary", data, **options).values


def assert_same_table(one, other):
    assert list(one["table"]) == list(other["table"])
    assert one["table"] == {name: pytest.approx(cells) for name, cells in other["table"].items()}
    assert one["n"] == other["n"]


@pytest.mark.parametrize("engine", [{}, SMALL_BLOCKS])
def test_every_statistic_equals_pandas(engine):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.choice(["x", "B", "甲"], 500), "b": random.integers(3, size=500)})
    frame["v"] = np.where(random.random(500) < 0.2, np.nan, 1e9 + random.integers(40, size=500))

    table = summary(frame, group=["a", "b"], columns=["v"], statistics=STATISTICS, **engine)["table"]

    expected = frame.groupby(["a", "b"])["v"].agg([name.replace("distinct", "nunique") for name in STATISTICS])
    assert list(zip(table["a"], table["b"], strict=True)) == expected.index.tolist()
    np.testing.assert_allclose([table[f"v_{name}"] for name in STATISTICS], expected.T, rtol=1e-8)


@pytest.mark.parametrize(
    ("unit", "labels"),
    [
        ("hour", ["2021-01-03 23", "2021-01-04 00"]),
        ("week", ["2020-W53", "2021-W01"]),
        ("quarter", ["2021-Q1"]),
        ("year", ["2021"]),
    ],
)
def test_periods(unit, labels):
    assert summary({"t": ["2021-01-03 23:59", "2021-01-04 00:00"]}, time="t", time_unit=unit)["table"]["t"] == labels


def test_empty_periods_are_listed_only_within_each_group():
    data = {"g": ["a", "a", "b"], "t": ["2023-01-09", "2023-03-01", "2023-06-01"], "p": [1, 2, 1]}
    report = mmdesk.run("group_summary", data, group=["g"], time="t", pivot="p")

    assert report.values["table"] == {
        "g": ["a", "a", "a", "b"],
        "t": ["2023-01", "2023-02", "2023-03", "2023-06"],
        "rows_1": [1, 0, 0, 1],
        "rows_2": [0, 0, 1, 0],
    }
    assert warning_codes(report) == {"empty_periods"}


def lines(make, count=400):
    return "".join(make(row) + "\n" for row in range(count))


FILES = {
    "a late id": ("k,v\n" + lines(lambda row: f"{row % 3}.0,{row}") + "007,1\n", "utf-8"),
    "one number written two ways": (
        "k,v\n" + lines(lambda row: f"{'1.0' if row > 300 else 1},{row}") + "NA,5\n",
        "utf-8",
    ),
    "markers among text": (
        "k,v\n" + lines(lambda row: f"{'NA' if row < 300 else 'x'},{row if row % 7 else '-'}"),
        "utf-8-sig",
    ),
    "a title and a footnote": (
        "销售表,\nk,v\n" + lines(lambda row: f"花叶类{row % 2},{row}") + "\n注：单位为千克\n",
        "gb18030",
    ),
    "late Chinese": ("k,v\n" + lines(lambda row: f"{'x' * 900},{row}") + "水生根茎类和食用菌的销量,1\n" * 9, "gb18030"),
    "line breaks in quotes": ("k,v\n" + lines(lambda row: f'"a\n""{row % 2}"",\nb",{row}\n5" pipe,2'), "utf-8"),
    "semicolons": ("k;v\n" + lines(lambda row: f"x{row % 2};{row},5"), "utf-16"),
    "points beside decimal commas": ("k;v\n" + lines(lambda row: f"{'2.180' if row > 300 else 950};{row},5"), "utf-8"),
    "points that mark no thousands": (
        "k;v\n" + lines(lambda row: f"{'2.50' if row > 300 else '2.180'};{row},5"),
        "utf-8",
    ),
    "commas, then points": ("k;v\n" + lines(lambda row: f"{'2.50' if row > 300 else '2,5'};{row}"), "utf-8"),
    "percents and short lines": ("k,v\r\n" + lines(lambda row: f"x,{row}%\r" if row % 9 else "y\r"), "utf-8"),
    "a late day of the month": ("k,v\n" + lines(lambda row: f"1/2/2023,{row}") + "25/2/2023,1\n", "utf-8"),
    "dates in either order": ("k,v\n" + lines(lambda row: f"1/{row % 2 + 2}/2023,{row}"), "utf-8"),
}


@pytest.mark.parametrize("case", FILES)
def test_a_file_read_in_blocks_equals_the_file_opened(case, tmp_path):
    text, encoding = FILES[case]
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    options = {"group": ["k"], "columns": ["v"], "statistics": STATISTICS}
    block_mb = max(len(text) / 5e6, 0.0005)

    streamed = summary(tmp_path / "a.csv", engine="dask", block_mb=block_mb, **options)

    assert streamed["blocks"] > 1
    assert_same_table(streamed, summary(tmp_path / "a.csv", **options))
    assert_same_table(streamed, summary(tmp_path / "?.csv", **options))


def test_points_that_may_mark_thousands_are_not_summed_as_decimals(tmp_path):
    (tmp_path / "a.csv").write_text("k;v\n" + lines(lambda row: f"0,5;{'2.189' if row > 300 else 950}"))

    with pytest.raises(InputError, match="“v” has numbers with points"):
        summary(tmp_path / "a.csv", columns=["v"], engine="dask", block_mb=0.0005)


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ("k,v\nx,1\nx,约2\n", "b.csv.*“v” has “约2”"),
        ("k,w\nx,1\n", "“b.csv” has no column “v”"),
        ("k,v\nx,1%\n", "mixes ways of writing"),
        ("k,v\nx,1\nx,1\nx,2,3\n", "more fields than the header"),
    ],
)
def test_a_fault_in_a_later_file_is_named(second, said, tmp_path):
    (tmp_path / "a.csv").write_text("k,v\nx,1\n")
    (tmp_path / "b.csv").write_text(second, encoding="utf-8")

    with pytest.raises(InputError, match=said):
        summary(tmp_path / "*.csv", group=["k"], columns=["v"], engine="dask")


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"columns": ["v"], "weight": "v"}, "weight"),
        ({"columns": ["v"], "statistics": ["weighted_mean"]}, "weight"),
        ({"pivot": "v"}, "pivot"),
        ({"files": "no such*.csv"}, "files"),
        ({"engine": "memory", "scheduler": "tcp://127.0.0.1:1"}, "scheduler"),
        ({"scheduler": "my cluster"}, "scheduler"),
    ],
)
def test_refusal(options, field):
    with pytest.raises(InputError) as refusal:
        summary({"v": np.arange(-1, 600)}, **options)
    assert refusal.value.field == field


def test_without_a_scheduler_no_socket_is_opened_whatever_dask_is_set_to(monkeypatch):
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("A socket was opened."))

    with dask.config.set(scheduler="distributed"):
        assert summary({"v": [1, 2]}, columns=["v"], engine="dask")["table"]["v_mean"] == [1.5]


@pytest.mark.parametrize("engine", [SMALL_BLOCKS, {"engine": "memory"}])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("x,2023-01-01,约2,1", "“约2” in line 305"),
        ("x,2023-01-01,007,1", "“007” in line 305"),
        ("x,2023-01-01,1e200,1", "in line 305, which is too large"),
        ("x,soon,2,1", "“soon” in line 305"),
        ("x,2023-01-01,2,-1", "-1 in line 305"),
        ("x,2023-01-01,2,1,9", "in line 305, such as “9”"),
    ],
)
def test_a_bad_cell_is_named_with_its_file_and_line(line, said, end, engine, tmp_path):
    good = "x,2023-01-01,2,1"
    # The header, a cell of two lines and a blank line take 4 lines.
    lines = ["k,t,v,w", '"two', 'lines",2023-01-01,2,1', "", *[good] * 300, line, *[good] * 200]
    (tmp_path / "a.csv").write_bytes(end.join(lines).encode())

    with pytest.raises(InputError, match=f"a.csv.*{said}"):
        summary(tmp_path / "*.csv", group=["k"], time="t", columns=["v"], weight="w", **engine)


@pytest.mark.parametrize("engine", [{}, SMALL_BLOCKS])
def test_a_bad_cell_of_an_open_table_is_named_with_its_row(engine):
    with pytest.raises(InputError, match="-1 in row 501"):
        summary({"v": [1] * 501, "w": [1] * 500 + [-1]}, columns=["v"], weight="w", **engine)


def test_the_table_of_a_pivot_has_the_margins_of_pandas():
    frame = pd.DataFrame({"g": list("bbaaa"), "p": list("yxxyy"), "v": [1, 2, 4, 8, 15]})
    report = mmdesk.run("group_summary", frame, group=["g"], pivot="p", columns=["v"])

    shown = next(block for block in report.blocks if block.id == "summary").columns[1:]
    np.testing.assert_allclose([cells.values for cells in shown], frame.pivot_table("v", "g", "p", margins=True).T)
