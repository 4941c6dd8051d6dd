import math

import pytest
from scipy import stats

import mmdesk
from tests.support.catalog import warning_codes

# Extra hours of sleep under two drugs, from Student (1908).
FIRST = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
SECOND = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
WIDE = {"a": FIRST, "b": SECOND}
LONG = {"y": [*FIRST, *SECOND[:7]], "drug": ["a"] * 10 + ["b"] * 7}


@pytest.mark.parametrize("alternative", ["two_sided", "less", "greater"])
@pytest.mark.parametrize(
    ("table", "options", "reference"),
    [
        (LONG, {"column": "y", "group": "drug"}, lambda **o: stats.ttest_ind(FIRST, SECOND[:7], equal_var=False, **o)),
        (WIDE, {"columns": ["a", "b"], "equal_variance": True}, lambda **o: stats.ttest_ind(FIRST, SECOND, **o)),
        (
            WIDE,
            {"design": "paired", "columns": ["b", "a"], "test_value": 9},
            lambda **o: stats.ttest_rel(SECOND, FIRST, **o),
        ),
        (WIDE, {"design": "one_sample", "column": "a"}, lambda **o: stats.ttest_1samp(FIRST, 0, **o)),
    ],
)
def test_every_design_agrees_with_scipy(table, options, reference, alternative):
    values = mmdesk.run("t_test", table, alternative=alternative, alpha=0.1, **options).values
    expected = reference(alternative=alternative.replace("_", "-"))

    assert [values["statistic"], values["df"], values["p_value"]] == pytest.approx(
        [expected.statistic, expected.df, expected.pvalue]
    )
    assert values["ci"] == [
        pytest.approx(end) if math.isfinite(end) else None for end in expected.confidence_interval(0.9)
    ]


def test_wide_samples_keep_their_own_cells_and_pairs_do_not():
    # Means 2 and 5, and variances 1 and 2: the pooled variance is 4/3.
    table = {"a": [1, 2, 3], "b": [4, None, 6]}
    apart = mmdesk.run("t_test", table, columns=["a", "b"])
    paired = mmdesk.run("t_test", table | {"b": [4, None, 7]}, design="paired", columns=["a", "b"])

    assert (apart.values["n"], warning_codes(apart)) == (5, set())
    assert apart.values["cohens_d"] == pytest.approx(-3 / math.sqrt(4 / 3))
    assert "3 lower than “b”" in str(apart.blocks[0].text)
    assert (paired.values["n"], warning_codes(paired)) == (2, {"rows_dropped"})


def test_each_remedy_runs():
    table = {"a": [1, 1.1, 1.2, 0.9, 1, 1.1, 0.8, 3], "b": [0, 9, -8, 14, 5, -4, 20, -12]}
    options = {"columns": ["a", "b"], "equal_variance": True}
    report = mmdesk.run("t_test", table, **options)
    ranks, welch = (warning.remedy for warning in report.warnings)

    assert [warning.code for warning in report.warnings] == ["non_normal", "unequal_variances"]
    assert report.values["levene"]["p_value"] == pytest.approx(stats.levene(*table.values()).pvalue)
    assert mmdesk.run(ranks.method_id, table, **ranks.options).values["test"] == "mann_whitney"
    assert "unequal_variances" not in warning_codes(mmdesk.run("t_test", table, **options | welch.options))


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"y": [1, 2, 3], "g": list("abc")}, {"column": "y", "group": "g"}, "“g” has 3 groups.*anova"),
        ({"y": [1, 2, 3], "g": list("aab")}, {"column": "y", "group": "g"}, "“b” has only one value"),
        ({"a": [0.1] * 3, "b": [0.7] * 3}, {"columns": ["a", "b"]}, "do not vary"),
        ({"a": [1.3, 0.3], "b": [1.1, 0.1]}, {"columns": ["a", "b"], "design": "paired"}, "same amount"),
        (WIDE, {"column": "a"}, "which group"),
        (WIDE, {"column": "a", "columns": ["a", "b"]}, "not both"),
    ],
)
def test_refusals(table, options, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        mmdesk.run("t_test", table, **options)
