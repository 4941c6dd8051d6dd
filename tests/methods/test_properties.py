"""Properties of the whole catalog, on seeded random options. `MMDESK_ROUNDS=100` searches further."""

import json
import os
import random
import re

import numpy as np
import pytest

from mmdesk import InputError
from mmdesk.exports.plain_text import page_text
from mmdesk.methods import fields
from mmdesk.methods.catalog import find_method
from mmdesk.methods.choices_field import Choices
from mmdesk.methods.runner import run_method
from mmdesk.project.pages import Page
from mmdesk.report import Style
from tests.support.catalog import every_method, example_report

ROUNDS = int(os.environ.get("MMDESK_ROUNDS", "3"))
KEEP = object()


def random_value(field, table, rng):
    """What the form can hold, sensible or not."""
    names = [column.name for column in table.columns if column.kind in getattr(field, "kinds", ())] if table else []
    match field:
        case fields.Flag():
            return rng.random() < 0.5
        case Choices():
            return rng.sample(list(field.choices), 2)
        case fields.Choice():
            return rng.choice(list(field.choices))
        case fields.Numbers():
            return rng.choices([0, 0.5, 1, 2, 3], k=field.count or rng.randint(1, 3))
        case fields.Integer():
            return max(field.at_least or 0, rng.choice([0, 1, 2, 3, 7, 30]))
        case fields.Number():
            return rng.choice([0, 1e-9, 0.01, 0.5, 0.99, 1, 5])
        case fields.Columns() if names:
            return rng.sample(names, rng.randint(1, min(len(names), 6)))
        case fields.Column() if names:
            return rng.choice(names)
    return KEEP


def random_case(method, seed):
    rng = random.Random(f"{method.id} {seed}")
    table, options = rng.choice(method.examples).load("en", method.options)
    # A run for each of many groups, tuning and a cluster would only make the same test slow.
    declared = [each for each in method.options.declared() if each.name not in ("by", "by_columns", "tune", "executor")]
    for option in rng.sample(declared, min(len(declared), rng.randint(1, 4))):
        if (value := random_value(option.field, table, rng)) is not KEEP:
            options[option.name] = value
    if table and rng.random() < 0.5:
        table = table.take(sorted(rng.choices(range(table.row_count), k=rng.choice([2, 4, 6, 12, 25]))))
    return table, options


@every_method
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_options_give_a_result_or_a_refusal(method, seed):
    try:
        report = run_method(method.id, *random_case(method, seed))
    except InputError as error:
        assert Style("zh").say(error.message) != Style("en").say(error.message)
        return
    assert json.dumps(report.values, allow_nan=False)
    assert not re.search(r"\bnan\b", page_text(Page.of(report), Style()))


def rerun(method_id, change):
    method = find_method(method_id)
    table, options = method.examples[0].load("en", method.options)
    return run_method(method_id, change(table), options).values


def in_other_units(table):
    return table.with_columns(
        column.with_cells(np.array(column.cells, dtype=float) * 10.0 ** (place % 5 - 2))
        if column.kind == "number"
        else column
        for place, column in enumerate(table.columns)
    )


FREE_OF_UNITS = {
    "anova": "p_value",
    "t_test": "p_value",
    "rank_test": "p_value",
    "linear_regression": "p_values",
    "logistic_regression": "auc",
    "ridge_regression": "r_squared",
    "lasso_regression": "r_squared",
    "path_analysis": "direct_effects",
    "pca": "communalities",
    "factor_analysis": "communalities",
    "hierarchical_clustering": "cophenetic_correlation",
    "grey_relation": "scores",
}
FREE_OF_ORDER = {
    **{key: value for key, value in FREE_OF_UNITS.items() if key not in ("ridge_regression", "lasso_regression")},
    "entropy_weight": "weights",
    "critic_weight": "weights",
    "topsis": "ideal",
    "rank_sum_ratio": "slope",
    "delphi": "kendall_w",
    "independence_test": "statistic",
    "count_regression": "coefficients",
    "curve_fit": "sse",
    "local_regression": "r_squared",
    "svd": "relative_error",
}


@pytest.mark.parametrize(("method_id", "name"), FREE_OF_UNITS.items())
def test_units_do_not_matter(method_id, name):
    assert rerun(method_id, in_other_units)[name] == pytest.approx(example_report(method_id).values[name], rel=1e-5)


@pytest.mark.parametrize(("method_id", "name"), FREE_OF_ORDER.items())
def test_the_order_of_rows_does_not_matter(method_id, name):
    values = rerun(method_id, lambda table: table.take(np.random.default_rng(0).permutation(table.row_count)))

    assert values[name] == pytest.approx(example_report(method_id).values[name], rel=1e-5)
