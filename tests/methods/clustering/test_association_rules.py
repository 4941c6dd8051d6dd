from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmdesk
from tests.support.catalog import warning_codes


def mine(table, **options):
    return mmdesk.run("association_rules", table, **{"columns": list(table)} | options)


def subsets(items, longest):
    return [each for size in range(1, longest + 1) for each in combinations(sorted(items), size)]


@pytest.mark.parametrize("algorithm", [None, "apriori", "fp_growth"])
@given(st.lists(st.sets(st.sampled_from("abcdefg"), min_size=1), min_size=1, max_size=25), st.integers(1, 6))
def test_every_algorithm_agrees_with_counting_all_subsets(algorithm, baskets, longest):
    n, counts = len(baskets), Counter(each for basket in baskets for each in subsets(basket, longest))
    frequent = sorted((len(items), -count, items) for items, count in counts.items() if 5 * count >= n)
    rules = []
    for size, _, whole in frequent:
        for left in subsets(whole, size - 1):
            right = tuple(sorted(set(whole) - set(left)))
            confidence = Fraction(counts[whole], counts[left])
            if confidence >= Fraction(3, 5) and (lift := confidence * n / counts[right]) > 1:
                rules.append((-lift, -confidence, -counts[whole], left, right))

    table = {"items": ["、".join(basket) for basket in baskets]}
    values = mine(table, algorithm=algorithm, min_support=0.2, max_length=longest).values

    assert [(tuple(each["items"]), -each["count"]) for each in values["itemsets"]] == [
        (items, count) for _, count, items in frequent
    ]
    assert [(tuple(rule["antecedent"]), tuple(rule["consequent"])) for rule in values["rules"]] == [
        rule[3:] for rule in sorted(rules)
    ]
    assert [rule["lift"] for rule in values["rules"]] == [float(-rule[0]) for rule in sorted(rules)]


@pytest.mark.parametrize(
    ("table", "options", "layout", "n", "items"),
    [
        ({"tea": [1, 0, None], "milk": ["是", "否", "No"]}, {}, "binary", 3, {"tea": 1, "milk": 1}),
        ({"tea": [3, 0], "milk": [0.5, 2]}, {"layout": "binary"}, "binary", 2, {"tea": 1, "milk": 2}),
        ({"a": [None, "x"], "b": [1, 2]}, {}, "attributes", 2, {"a=x": 1, "b=1": 1, "b=2": 1}),
        ({"a": ["x； y z,x", "x", None], "b": ["w", None, None]}, {}, "items", 2, {"x": 2, "y z": 1, "w": 1}),
        ({"a": [101, 2.5], "b": [1.7e9, None]}, {}, "items", 2, {"101": 1, "2.5": 1, "1700000000": 1}),
        ({"a": ["x y,z", "x"]}, {"separator": " "}, "items", 2, {"x": 2, "y,z": 1}),
        ({"id": [7, 8, 7, None], "a": list("xxxy")}, {"columns": ["a"], "basket": "id"}, "items", 2, {"x": 2}),
    ],
)
def test_layouts(table, options, layout, n, items):
    values = mine(table, max_length=1, **options).values

    assert (values["layout"], values["n"]) == (layout, n)
    assert {each["items"][0]: each["count"] for each in values["itemsets"]} == items


def test_a_rule_with_a_merely_common_consequent_is_left_out_unless_asked_for():
    table = {"items": ["tea,coffee"] * 3 + ["tea"] + ["coffee"] * 6}

    (warning,) = mine(table).warnings

    assert (warning.code, "coffee, tea, has a support of 0.3" in warning.message) == ("no_rules", True)
    assert warning_codes(mine(table, min_lift=0)) == {"misleading_rules"}


@pytest.mark.parametrize("algorithm", [None, "apriori", "fp_growth"])
def test_mining_stops_at_the_limit_of_sets(algorithm):
    with pytest.raises(mmdesk.InputError, match=r"frequent sets.*min_support.*max_length"):
        mine({"items": [";".join(f"item{number}" for number in range(200))] * 2}, algorithm=algorithm, max_length=30)


def test_mining_stops_at_the_limit_of_rules():
    with pytest.raises(mmdesk.InputError, match="500000 rules"):
        mine({"items": [",".join("abcdefghijklm"), "z"]}, max_length=13)


def test_a_support_typed_as_a_percentage_is_explained():
    with pytest.raises(mmdesk.InputError, match=r"min_support.*0\.05"):
        mine({"items": ["a,b"]}, min_support=5)
