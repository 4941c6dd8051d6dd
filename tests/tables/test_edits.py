from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmdesk import InputError
from mmdesk.tables import Table, edits
from mmdesk.tables.clipboard import delimited_text, html_table, parse_block


def typed(table, row, column, *texts):
    return edits.WriteCells(row, column, [pa.array(texts, pa.string())]).apply(table)


def cells(table, column=0):
    return table.columns[column].cells.to_pylist()


def test_a_word_among_numbers_loses_nothing_and_correcting_it_restores_them():
    table = Table.of({"x": [0.1 + 0.2, 1e15, 3.0]})

    spoiled = typed(table, 2, 0, "约3")

    assert cells(spoiled) == ["0.30000000000000004", "1e+15", "约3"]
    assert cells(typed(spoiled, 2, 0, "３")) == cells(table)
    assert cells(edits.BlankStrays("x").apply(spoiled)) == [0.1 + 0.2, 1e15, None]
    assert cells(edits.DeleteRows(2, 1).apply(spoiled)) == [0.1 + 0.2, 1e15]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2024/3/5"], [datetime(2024, 3, 5)]),
        (["NA", "CN"], ["NA", "CN"]),
        (["1", "007"], ["1", "007"]),
        (["-", "5%"], [None, 0.05]),
    ],
)
def test_typing_down_an_empty_sheet(texts, expected):
    table = Table.of([])
    for row, text in enumerate(texts):
        table = typed(table, row, 0, text)

    assert cells(table) == expected


def test_a_chosen_kind_holds_and_says_what_it_would_lose():
    table = Table.of({"x": ["1", "≥3", "n/a"]})
    as_numbers = edits.SetKind("x", "number")

    assert as_numbers.cells_lost(table) == ["≥3", "n/a"]
    with pytest.raises(InputError, match="abc"):
        typed(as_numbers.apply(table), 0, 0, "abc")
    assert cells(typed(edits.SetKind("x", "text").apply(Table.of({"x": [1, 2]})), 0, 0, "5")) == ["5", "2"]


def test_sorting_is_natural_and_stable_with_empty_cells_last():
    table = Table.of({"key": ["A10", None, "上海", "a2", "北京", "A2"], "row": range(6)})

    assert cells(edits.SortRows("key").apply(table), 1) == [3, 5, 0, 4, 2, 1]
    assert cells(edits.SortRows("key", descending=True).apply(table), 1) == [2, 4, 0, 3, 5, 1]


def test_replacing_takes_text_literally():
    table = Table.of({"a": ["85秒", "9秒"], "b": ["a.C", "abc"]})

    assert cells(edits.ReplaceAll(edits.Search("秒"), "", ["a"]).apply(table)) == [85, 9]
    assert cells(edits.ReplaceAll(edits.Search(".c"), r"\1", ["b"]).apply(table), 1) == [r"a\1", "abc"]


def test_an_edit_takes_memory_for_the_change_and_not_for_the_table():
    history = [Table.of({name: np.zeros(500_000) for name in "abc"})]
    before = pa.total_allocated_bytes()
    for row in range(50):
        history.append(typed(history[-1], row * 1000, 0, "1"))
        history.append(edits.InsertRows(row, 1).apply(history[-1]))

    assert pa.total_allocated_bytes() - before < 400_000
    assert history[1].columns[1] is history[0].columns[1]


def block(text, markup=""):
    return [column.to_pylist() for column in parse_block(text, markup)]


def test_pasting_from_excel():
    assert block('a\t"two\r\nlines"\r\n5" pipe\t"say ""x"""\r\n') == [["a", '5" pipe'], ["two\nlines", 'say "x"']]
    assert block('"quoted" word\t1') == [['"quoted" word'], ["1"]]


def test_pasting_a_word_table_with_merged_cells_and_paragraphs():
    first = "<tr><td rowspan=2><p>甲</p></td><td><p>one\n half</p><p>two</p></td></tr>"
    markup = f"<table>{first}<tr><td><p>3</p></td></tr></table>"

    assert block("甲\tone half\ntwo\n\t3\n", markup) == [["甲", "甲"], ["one half\ntwo", "3"]]


@given(st.lists(st.text('a1"\t\n=,<é', min_size=1).map(str.strip).filter(bool), min_size=1))
def test_what_is_copied_pastes_back(texts):
    columns = Table.of({"a": texts, "b": texts}).columns

    pasted = block(delimited_text(columns, "\t", with_names=False), html_table(columns, with_names=False))

    assert [[text.strip() for text in column] for column in pasted] == [texts, texts]
