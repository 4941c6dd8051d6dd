import itertools

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2

import mmdesk
from tests.support.catalog import warning_codes


def run_typed(counts, **options):
    return mmdesk.run("independence_test", None, count_table=counts, **options)


def test_a_two_by_two_table_agrees_with_scipy_and_statsmodels():
    counts = [[30, 12], [14, 25]]
    values, peer = run_typed(counts).values, Table2x2(counts)

    assert values["test"] == "chi_square"
    assert values["p_values"] == pytest.approx(
        {
            "chi_square": stats.chi2_contingency(counts, correction=False).pvalue,
            "yates": stats.chi2_contingency(counts).pvalue,
            "likelihood_ratio": stats.chi2_contingency(counts, correction=False, lambda_=0).pvalue,
            "fisher": stats.fisher_exact(counts).pvalue,
        }
    )
    assert values["cramers_v"] == pytest.approx(stats.contingency.association(counts))
    assert values["adjusted_residuals"]["1"]["2"] == pytest.approx(peer.standardized_resids[0, 1])
    assert [values["odds_ratio"], *values["odds_ratio_ci"]] == pytest.approx(
        [peer.oddsratio, *peer.oddsratio_confint()]
    )


def test_fisher_1935_lady_tasting_tea():
    report = run_typed([[4, 0], [0, 4]])

    assert (report.values["test"], report.values["odds_ratio"]) == ("fisher", None)
    assert report.values["p_value"] == pytest.approx(2 / 70)
    assert warning_codes(report) == {"small_expected_counts"}


@pytest.mark.parametrize("counts", [[[3, 1, 0], [1, 2, 4]], [[40, 31, 3], [22, 45, 0]]])
def test_the_simulated_fisher_p_is_near_that_of_all_tables(counts):
    totals, first = np.sum(counts, axis=0), counts[0]
    rows = [row for row in itertools.product(*map(range, totals + 1)) if sum(row) == sum(first)]
    chances = stats.multivariate_hypergeom(totals, sum(first)).pmf([first, *rows])
    exact = chances[1:][chances[1:] <= chances[0] * (1 + 1e-9)].sum()

    assert run_typed(counts).values["p_value"] == pytest.approx(exact, abs=4 * (exact / 100_000) ** 0.5)


def test_frequencies_add_up_and_an_empty_level_is_left_out():
    table = {"a": list("xxyyxz"), "b": list("pqpqpp"), "count": [10, 20, 30, 40, 5, 0]}
    report = mmdesk.run("independence_test", table, row_variable="a", column_variable="b", count_column="count")

    assert report.values["observed"] == {"x": {"p": 15, "q": 20}, "y": {"p": 30, "q": 40}}
    assert warning_codes(report) == {"empty_level"}


def test_a_census_is_too_large_for_fisher_but_not_for_chi_square():
    values = run_typed([[7e8, 6.9e8], [4e8, 4e8]]).values

    assert (values["test"], values["p_values"]["fisher"], values["n"]) == ("chi_square", None, 2_190_000_000)


@pytest.mark.parametrize(
    ("counts", "options", "cause"),
    [
        ([[1, -2], [3, 4]], {}, "Row 1, column 2 is -2"),
        ([[1, 2], [3, 4.5]], {}, "4.5"),
        ([[1, 2], [3]], {}, "Row 2 has 1 cell"),
        ([[1, 2], [0, 0]], {}, "at least 2 categories"),
        ([[1, 2, 3], [3, 4, 5]], {"test": "yates"}, "2×2"),
        ([[1] * 101] * 100, {}, "limit is 10000"),
        (None, {}, "Choose two different columns"),
    ],
)
def test_refusals(counts, options, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        run_typed(counts, **options)
