"""Expected values come from pandas, or are worked out by hand."""

import numpy as np
import pandas as pd
import pytest

import mmdesk
from mmdesk import InputError
from mmdesk.methods.catalog import find_method
from mmdesk.tables.reading import to_table
from tests.support.catalog import warning_codes


def table_of(method, data, /, **options):
    return mmdesk.run(method, data, **options).values["table"]


def columns_of(method, data, /, **options):
    return mmdesk.run(method, data, **options).values["columns"]


@pytest.mark.parametrize(("keep", "how"), [("left", "left"), ("matched", "inner"), ("all", "outer")])
def test_a_join_on_two_keys_with_repeats_equals_pandas(keep, how):
    random = np.random.default_rng(0)
    here, there = (
        pd.DataFrame({"a": random.integers(9, size=size), "b": random.choice(list("pqrs"), size), name: range(size)})
        for name, size in (("x", 60), ("y", 40))
    )
    report = mmdesk.run("join_tables", here, other=there, keys={"a": "a", "b": "b"}, keep=keep, allow_repeats=True)

    expected = here.merge(there, how=how).sort_values(["x", "y"], ignore_index=True)
    pd.testing.assert_frame_equal(report.table.to_pandas(), expected, check_dtype=False)
    assert "rows_multiplied" in warning_codes(report)


def test_a_join_lists_unmatched_keys_beside_their_nearest():
    here = {"k": ["Germany", "Untied States", None, "Untied States"]}
    report = mmdesk.run(
        "join_tables", here, other={"k": ["United States", "Germany", None]}, keys=["k"], keep="unmatched"
    )

    assert report.values["table"] == {"k": ["Untied States", None, "Untied States"]}
    (listed,) = (block for block in report.blocks if block.id == "unmatched")
    assert [list(cells.values) for cells in listed.columns] == [["Untied States"], [2], ["United States"]]


def test_a_key_of_two_kinds_becomes_text_when_all_rows_are_kept():
    table = table_of("join_tables", {"k": ["01", "x"]}, other={"k": [1, 2], "v": [5, 6]}, keys={"k": "k"}, keep="all")

    assert table == {"k": ["01", "x", "2"], "v": [5, None, 6]}


@pytest.mark.parametrize(
    ("here", "there", "said"),
    [
        (["01", "1"], [1], "“01” and “1”"),
        (["a"], ["b"], "No row has a partner"),
        ([1] * 3000, [1] * 3000, "9000000 rows"),
    ],
)
def test_a_join_is_refused(here, there, said):
    with pytest.raises(InputError, match=said):
        mmdesk.run("join_tables", {"k": here}, other={"k": there}, keys={"k": "k"}, allow_repeats=True)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("sort_rows", {"columns": ["v"]}),
        ("filter_rows", {"formula": "v > 1"}),
        ("join_tables", {"other": {"k": ["a", "a"]}, "keys": ["k"], "allow_repeats": True}),
        ("append_tables", {"others": [{"k": ["c"]}]}),
        ("unpivot", {"columns": ["v"]}),
        ("remove_duplicates", {}),
        ("group_summary", {"group": ["k"]}),
    ],
)
def test_a_column_that_passes_through_keeps_its_id(method, options):
    table = to_table({"k": ["a", "b"], "v": [2, 1]})

    assert mmdesk.run(method, table, **options).table["k"].id == table["k"].id


def test_a_table_joined_to_itself_has_no_column_id_twice():
    table = to_table({"k": ["a", "b"], "v": [2, 1]})

    assert len({column.id for column in mmdesk.run("join_tables", table, other=table, keys=["k"]).table.columns}) == 3


def test_appending_pairs_renamed_columns_and_an_empty_column_has_no_say():
    others = [{"key": ["c"], "when": [None]}]
    report = mmdesk.run("append_tables", {"k": ["a"], "when": ["2023-07-01"]}, others=others, rename={"key": "k"})

    assert report.values["table"] == {"k": ["a", "c"], "when": ["2023-07-01", None]}
    assert not report.warnings
    with pytest.raises(InputError, match="table 2"):
        mmdesk.run("append_tables", {"k": [1]}, others=[{"j": [1]}])


def test_only_a_row_of_an_earlier_table_is_an_overlap():
    first = {"a": [1, 1, 2], "b": ["x", "x", "y"]}

    assert not mmdesk.run("append_tables", first, others=[{"a": [1, 3, 3], "b": ["y", "x", "x"]}]).warnings
    assert warning_codes(mmdesk.run("append_tables", first, others=[{"a": [2], "b": ["y"]}])) == {"overlap"}


def test_unpivot_then_pivot_gives_the_table_back():
    wide = {"id": ["01", "02"], "1906*": [1, None], "2023年": [0, 4]}
    long = mmdesk.run("unpivot", wide, columns=["1906*..2023年"], numbers_from_names=True, drop_empty=True)
    back = table_of("group_summary", long.table, group=["id"], pivot="name", columns=["value"])

    assert long.values["table"] == {"id": ["01", "01", "02"], "name": [1906, 2023, 2023], "value": [1, 0, 4]}
    assert (back["value_mean_1906"], back["value_mean_2023"]) == ([1, None], [0, 4])


def test_transposing_makes_names_unique_and_keeps_long_numbers():
    table = table_of("transpose", {"n": ["n", None], "a": [1e17, 0.1 + 0.2]})

    assert table == {"n": ["a"], "n_2": [1e17], "V3": [0.1 + 0.2]}


@pytest.mark.parametrize(("keep", "theirs"), [("first", "first"), ("last", "last"), ("none", False)])
def test_removing_duplicates_equals_pandas(keep, theirs):
    frame = pd.DataFrame(np.random.default_rng(1).integers(6, size=(60, 2)), columns=["a", "b"]).assign(n=range(60))

    table = table_of("remove_duplicates", frame, columns=["a", "b"], keep=keep)

    assert table["n"] == frame.drop_duplicates(["a", "b"], keep=theirs)["n"].tolist()


@pytest.mark.parametrize(
    ("cell", "options", "parts"),
    [
        ("a.*b", {"separator": ".*"}, ["a", "b"]),
        ("a，b，c", {"separator": ",", "parts": 2}, ["a", "b，c"]),
        ("a,b,c", {"separator": "，", "parts": 2, "side": "right"}, ["a,b", "c"]),
        ("–5—−2", {"separator": "-"}, [-5, -2]),
        ("007\u3000 x", {"separator": " "}, ["007", "x"]),
        ("a||b", {"separator": "|"}, ["a", None, "b"]),
    ],
)
def test_splitting(cell, options, parts):
    assert [cells[0] for cells in columns_of("split_column", {"c": [cell]}, column="c", **options).values()] == parts


def test_recoding_fills_the_empty_cell_and_can_empty_the_rest():
    data = {"c": ["是", None, "否", "？"]}

    assert columns_of("recode", data, columns=["c"], mapping={"是": 1, "": 0}, others="empty") == {
        "c": [1, 0, None, None]
    }
    with pytest.raises(InputError, match="two new values"):
        mmdesk.run("recode", {"c": [1]}, columns=["c"], mapping={"1": 2, "1.0": 3})


def test_sorting_warns_of_numbers_kept_as_text_and_refuses_an_unlisted_level():
    assert warning_codes(mmdesk.run("sort_rows", {"c": ["1.5", "1.25", "约2"]}, columns=["c"])) == {"sorted_as_text"}
    with pytest.raises(InputError, match="中"):
        mmdesk.run("sort_rows", {"c": ["低", "中"]}, columns=["c"], level_order={"c": ["低", "高"]})


@pytest.mark.parametrize(
    ("options", "theirs"),
    [
        ({"periods": -2}, lambda x: x.shift(-2)),
        ({"method": "difference", "periods": 12}, lambda x: x.diff(12)),
        ({"method": "rolling_mean", "window": 5}, lambda x: x.rolling(5).mean()),
    ],
)
def test_lags_over_month_ends_with_gaps_equal_pandas_on_the_full_calendar(options, theirs):
    random, months = np.random.default_rng(2), pd.date_range("2020-01-31", periods=40, freq="ME")
    full = pd.DataFrame({"g": np.repeat(["a", "b"], 40), "t": np.tile(months, 2), "x": random.normal(size=80)})
    full.loc[[7, 55], "x"] = np.nan
    full["expected"] = full.groupby("g")["x"].transform(theirs)
    given = full.dropna(subset="x").sample(frac=1, random_state=0)

    report = mmdesk.run("lag", given, columns=["x"], group=["g"], time="t", **options)

    np.testing.assert_allclose(np.array(report.values["columns"]["x"], dtype=float), given["expected"])
    assert warning_codes(report) == {"time_gaps"}


def test_a_running_total_goes_on_after_an_empty_cell_and_decimal_times_find_their_step():
    data = {"t": [0.1, 0.2, 0.3, 0.4], "x": [1, None, 2, 3]}

    assert columns_of("lag", data, columns=["x"], method="cumulative_sum") == {"x": [1, None, 3, 6]}
    assert columns_of("lag", data, columns=["x"], time="t") == {"x": [None, 1, None, 2]}
    with pytest.raises(InputError, match="soon"):
        mmdesk.run("lag", {"t": ["2020Q1", "soon", "2020Q3"], "x": [1, 2, 3]}, columns=["x"], time="t")


def nearest_keys(here, there):
    report = mmdesk.run("join_tables", {"k": here}, other={"k": there}, keys=["k"], keep="unmatched")
    return list(next(block for block in report.blocks if block.id == "unmatched").columns[-1].values)


def test_the_nearest_key_may_have_a_partner_already_or_stand_among_thousands():
    assert nearest_keys(["Germany", "Germnay"], ["Germany", "Guyana"]) == ["Germany"]
    here, there = ["North Station 1", "North Station 7"], ["North Station 1", "North Stn 7"]
    assert nearest_keys(here, there) == ["North Stn 7"]
    assert nearest_keys([2019, 2031], [2040, 2020, 1919]) == ["2020", "2040"]

    many = [f"shop {number:05} ltd" for number in range(30_000)]
    assert nearest_keys(["shop 29998 ldt", "hsop 29001 ltd"], many) == ["shop 29998 ltd", "shop 29001 ltd"]


def test_an_empty_key_column_is_of_no_kind():
    report = mmdesk.run("join_tables", {"k": [None]}, other={"k": ["a"]}, keys=["k"], keep="all")

    assert report.values["table"] == {"k": [None, "a"]}
    assert warning_codes(report) == {"unmatched_rows"}


def test_a_part_does_not_take_the_name_of_another_column():
    assert list(columns_of("split_column", {"a": ["1-2"], "a_1": [0]}, column="a", separator="-")) == ["a_1_2", "a_2"]


@pytest.mark.parametrize(
    ("names", "suggested"),
    [(["2022", "2023", "合计(万元)"], ["2022", "2023"]), (["Total 2022", "Total 2023"], ["Total 2022", "Total 2023"])],
)
def test_a_column_of_totals_is_not_preselected_for_stacking_and_is_warned_of(names, suggested):
    table = to_table({name: [1.5, 7] for name in names})

    assert find_method("unpivot").options.suggested(table)["columns"] == suggested
    assert bool(warning_codes(mmdesk.run("unpivot", table, columns=names))) == (names != suggested)


def test_a_conflict_is_listed_however_many_plain_duplicates_come_first():
    report = mmdesk.run("remove_duplicates", {"k": np.repeat(range(400), 2), "v": [0] * 799 + [1]}, columns=["k"])

    assert list(next(block for block in report.blocks if block.id == "sets").columns[1].values[:2]) == [799, 800]


def test_a_growth_too_large_for_a_number_is_undefined():
    report = mmdesk.run("lag", {"v": [1e-300, 1e99]}, columns=["v"], method="growth_rate")

    assert report.values["columns"]["v"] == [None, None]
    assert warning_codes(report) == {"undefined_values"}


def test_a_filter_can_keep_some_columns_in_table_order_without_the_one_it_tests():
    kept = table_of("filter_rows", {"a": [1, 2], "b": [3, 4], "c": [5, 6]}, formula="b > 3", columns=["c", "a"])

    assert list(kept.items()) == [("a", [2]), ("c", [6])]


@pytest.mark.parametrize(
    ("times", "step"),
    [
        ([2016, 2020], "4 years"),
        (["2023-01-02", "2023-01-09"], "7 days"),
        (["2023-01-02 08:00", "2023-01-02 09:00"], "1 hour"),
    ],
)
def test_the_reading_of_a_lag_says_how_long_a_step_is(times, step):
    report = mmdesk.run("lag", {"t": times, "v": [1, 2]}, columns=["v"], time="t")

    assert f"A step is {step}," in str(report.blocks[0].text)


@pytest.mark.parametrize("cells", [[1.0, 2.0], ["a", "b"], pd.to_datetime(["2023-07-01", "2023-07-02"])])
def test_conflicts_among_duplicates_with_empty_cells_are_counted_as_by_pandas(cells):
    random = np.random.default_rng(2)
    values = pd.Series(cells).reindex(random.integers(3, size=90)).reset_index(drop=True)
    frame = pd.DataFrame({"k": random.integers(40, size=90), "v": values})

    report = mmdesk.run("remove_duplicates", frame, columns=["k"])

    assert report.values["conflicts"] == (frame.groupby("k")["v"].nunique(dropna=False) > 1).sum()
