import numpy as np
import pytest
from scipy import stats

import mmdesk
from tests.support.catalog import warning_codes

WAGES = [2, 4, 4, 4, 5, 5, 7, 9, None, 40]


def describe(table, **options):
    return mmdesk.run("describe", table, **{"columns": list(table)} | options)


def test_the_summary_agrees_with_scipy():
    x = np.array([wage for wage in WAGES if wage])
    summary = describe({"wage": WAGES}, alpha=0.1).values["summary"]["wage"]

    assert summary.pop("ci") == pytest.approx(stats.ttest_1samp(x, 0).confidence_interval(0.9))
    assert summary == pytest.approx(
        {"n": 9, "missing": 1, "min": 2, "q1": 4, "median": 5, "q3": 7, "max": 40, "outliers": 1}
        | {"mean": 80 / 9, "std": stats.tstd(x), "variance": stats.tvar(x), "standard_error": stats.sem(x)}
        | {"skewness": stats.skew(x, bias=False), "kurtosis": stats.kurtosis(x, bias=False)}
        | {"cv": stats.variation(x, ddof=1)}
    )


def test_the_reading_names_the_skewed_column_and_the_outlier_s_row():
    report = describe({"wage": WAGES})

    assert "quote the median: wage (5)" in str(report.blocks[0].text)
    assert "an outlier in row 10" in str(report.blocks[0].text)
    assert warning_codes(report) == set()


def test_what_is_undefined_is_null():
    table = {"flat": [0.1] * 4, "zero_mean": [-0.3, 0.1, 0.2, None], "one": [None, None, None, 3]}
    report = describe(table)
    flat, zero_mean, one = report.values["summary"].values()

    assert (flat["std"], flat["skewness"], flat["kurtosis"]) == (0, None, None)
    assert (zero_mean["cv"], zero_mean["kurtosis"]) == (None, None)
    assert (one["mean"], one["std"], one["ci"]) == (3, None, None)
    assert warning_codes(report) == {"constant_column"}


def test_text_is_counted_and_groups_are_summarized_apart():
    table = {"y": [1, 3, 10, None, 7], "kind": ["b", "b", "a", "c", None]}
    values = describe(table, group="kind").values

    assert list(values["frequencies"]["kind"].items()) == [("b", 2), ("a", 1), ("c", 1)]
    assert {level: group["y"]["mean"] for level, group in values["by_group"].items()} == {"b": 2, "a": 10, "c": None}


@pytest.mark.parametrize(("cells", "cause"), [([None, None, None], "no filled cell"), (["1", "2", "n.a.?"], "row 3")])
def test_an_empty_column_or_a_stray_word_is_refused(cells, cause):
    with pytest.raises(mmdesk.InputError, match=f"“x”.*{cause}"):
        describe({"x": cells, "y": [1, 2, 3]})
