import numpy as np
import pytest
from scipy import stats

import mmdesk
from tests.support.catalog import warning_codes


def rsr(table, **options):
    return mmdesk.run("rank_sum_ratio", table, columns=list(table), **options)


def test_ties_probits_and_levels_by_hand():
    report = rsr({"a": [1, 2, 3, 4, 5], "b": [9, 5, 7, 3, 1]}, cost_columns=["b"], level_count=5)
    probits = 5 + stats.norm.ppf([1 / 5, 2.5 / 5, 4 / 5, 19 / 20])
    values = report.values

    assert values["scores"] == pytest.approx([0.2, 0.5, 0.5, 0.8, 1])
    assert (values["slope"], values["intercept"]) == pytest.approx(np.polyfit(probits, [0.2, 0.5, 0.8, 1], 1))
    assert values["levels"] == [4, 3, 3, 2, 2]
    assert warning_codes(report) == {"empty_level"}


def test_a_value_on_a_cut_goes_up():
    assert rsr({"a": [1, 2, 3, 4]}, level_count=4).values["levels"] == [3, 2, 2, 1]


def test_continuous_ranks_keep_the_gaps_and_a_constant_column_stays_in_the_middle():
    values = rsr({"a": [0, 1, 4], "b": [7, 7, 7]}, ranking="continuous").values

    assert values["column_ranks"] == {"a": [1, 1.5, 3], "b": [2, 2, 2]}


def test_too_few_distinct_scores_are_refused():
    with pytest.raises(mmdesk.InputError, match="3 distinct"):
        rsr({"a": [1, 2, 3], "b": [3, 2, 1]})
