"""Expected values are hand arithmetic."""

import math
import pickle

import numpy as np
import pytest

from mmdesk import InputError
from mmdesk.formula import STANDARD, FormulaError, Program, Scope, Source, definitions, parse_formula, statements
from mmdesk.formula.columns import columns_named, with_columns_renamed
from mmdesk.formula.linear import NotLinear, linear_form
from mmdesk.methods.formula_field import sheet_of
from mmdesk.tables import Table

TABLE = Table.of(
    {
        "w": [4, None, 6],
        "B1": [1, 2, None],
        "B2": [3, 4, 5],
        "销量(千克)": [7, 8, 9],
        "crop": ["rice", "beans", "rice "],
        "code": [7, 8, 9],
    }
)


def expanded(text, parameters=""):
    """With the variables x, y and s[1..3]."""
    scope = Scope(definitions(Source(parameters, "parameters")), sheet_of(TABLE))
    for line in statements(Source("x; y; s[i] for i = 1..3")):
        scope.declare(*line.target(), scope.frame(line.loops()))
    scope.check_parameters()
    return scope.expand(parse_formula(Source(text)))


def value(text, parameters=""):
    return Program([expanded(text, parameters)])(np.array([[2.0], [3], [10], [20], [30]]))[0, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("-x^2", -4),
        ("12/2*3 - 4 - 1", 13),
        ("2e-3x", 0.004),
        ("2e", 2 * math.e),
        ("2exp(0)", 2),
        ("5% + .5", 0.55),
        ("10³ ÷ ４ − 2（1＋2）²", 232),
        ("x⁻¹ + x²y + x**3", 20.5),
        ("(x+y)(x-y)", -5),
        ("3 x(1-x)", -6),
        ("2πx", 4 * math.pi),
        ("s【1】 ≤ 10 ≠ 9", 1),
        ("1 < 3 < 2", 0),
        ("0.1 + 0.2 == 0.3", 1),
        ("0.1 + 0.2 > 0.3", 0),
        ("not x = 2 or y = 3 and 0", 0),
        ("round(2.5) - ROUND(-0.5) + round(0.49999999999999994)", 4),
        ("mod(-7, 3) + lg(100) + log(e)", 5),
        ("0^0", 1),
        ("sum(sum(i*j, j, i, 3), i, 1, 3)", 25),
        ("sum(i, i, 1, 0) + prod(i, i, 1, 0)", 1),
        ("sum(i*j, i in 1..3, j in i+1..3 where i + j != 4)", 8),
        ("max(s[i] - i^3, i in 1..3)", 12),
        ("sum(s) + min(s) + length(s) + max(1, x, y)", 76),
        ("sum(if(i = 1, 5, s[i-1]), i, 1, 3)", 35),
        ("sum(i > 1 and s[i-1] > 15, i, 1, 3)", 1),
        ("if(x > 0, 1, ln(-1)) + (x > 0 or 1/0)", 2),
        ("B2[x] + length(B1) + `销量(千克)`[rows]", 15),
        ("matrix(B1..B2)[3, 2]", 5),
        ("length(set(crop))", 2),
    ],
)
def test_formulas_have_their_values_on_paper(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["1/(x-2)", "1/(1/(x-2))", "ln(-x)", "(-4x)^(1/3)", "exp(1000x)", "B2[x+2]", "w[x]", "ln(-x)^0", "ln(-x) < 1"],
)
def test_what_is_undefined_is_nan(text):
    assert math.isnan(value(text))


def test_parameters_come_in_any_order_and_may_use_variables():
    parameters = (
        "area = side*lambda; side = x + c[2,1]\nc = [[1, 2],\n [3, 4]]  # a; b\nlambda = 2; d[i] = i*s[i] for i = 1..3"
    )
    assert value("area + d[3]", parameters) == 100


def test_long_is_not_deep():
    chain = "\n".join(f"a{i} = a{i + 1} + 1" for i in range(1_100)) + "\na1100 = x"
    assert value("+".join(["x"] * 5_000)) == 10_000
    assert value("a0", chain) == 1_102
    assert value("abs(" * 50 + "x" + ")" * 50) == 2


def test_a_lookup_goes_by_key_and_not_by_position():
    assert (
        value(
            'price[9] + (kind[8] = “beans”) + exists(price["7"]) + exists(price[8])',
            "price = lookup(w, code); kind = lookup(crop, code)",
        )
        == 8
    )


@pytest.mark.parametrize(
    ("text", "parameters", "marked", "said"),
    [
        ("1 + 1/2x", "", "1/2x", "(1/2)*x or 1/(2*x)"),
        ("e^2x", "", "e^2x", "e^2*x or e^(2*x)"),
        ("x(1)", "", "x(1)", "x[1] or x*1"),
        ("x 2", "", "2", "x*2"),
        ("2e1", "e1 = 4", "2e1", "2*e1"),
        ("3 + xy", "", "xy", "x*y"),
        ("prise", "price = 2", "prise", "price?"),
        ("销量[1]", "", "销量", "`销量(千克)`"),
        ("B2[9]", "", "B2[9]", "no B2[9]"),
        ("sum(w[i], i, 1, 3)", "", "w[i]", "w[2] is empty"),
        ("sum(w)", "", "w", "w[2] is empty"),
        ("s[x]", "", "s[x]", "cannot depend on variables"),
        ("sum(i, i, 1, x)", "", "x", "cannot depend on variables"),
        ("crop[1] + 1", "", "crop[1]", "is text"),
        ("sum(B2[k], k in set(code))", "", "B2[k]", "lookup"),
        ("a", "a = b; b = a + 1", "a", "a → b → a"),
        ("a", "a = 1\na = 2", "a", "Line 2"),
        ("p['rice']", "p = lookup(B2, crop)", "lookup(B2, crop)", "rice has two different values"),
        ("(x + 1", "", "1", "“)” is missing"),
        ("(" * 51 + "x" + ")" * 51, "", "x", "nested"),
        ("sum(sum(x, i, 1, 1e5), j, 1, 1e5)", "", "1, 1e5", "2000000 terms"),
        ("__import__('os')", "", "__import__", "not defined"),
    ],
)
def test_a_refusal_marks_the_place_and_says_what_to_do(text, parameters, marked, said):
    with pytest.raises(FormulaError) as caught:
        value(text, parameters)

    assert caught.value.span.text == marked
    assert said in str(caught.value)
    copy = pickle.loads(pickle.dumps(caught.value.with_traceback(None)))
    assert isinstance(copy, InputError)
    assert str(copy) == str(caught.value)


@pytest.mark.parametrize(
    ("text", "coefficients", "constant"),
    [
        ("2(x - 1) - y/4 + x^1", [3, -0.25, 0, 0, 0], -2),
        ("sum(i*if(i = 1, 10, s[i-1]), i, 1, 3)", [0, 0, 2, 3, 0], 10),
        ("0*x*y + (x - x)*y + sin(0)*x", [0, 0, 0, 0, 0], 0),
        ("sum(sum(s), i, 1, 2)", [0, 0, 2, 2, 2], 0),
    ],
)
def test_linear_forms(text, coefficients, constant):
    form = linear_form(expanded(text))
    assert (form.dense(5)[0].tolist(), form.constants[0]) == (coefficients, constant)


@pytest.mark.parametrize("term", ["x*y", "abs(x)", "1e-30x*x", "1/x", "2^x", "B2[x]", "max(s)"])
def test_a_term_that_is_not_linear_is_quoted(term):
    with pytest.raises(NotLinear) as caught:
        linear_form(expanded(f"y + {term}"))
    assert caught.value.span.text == term


def test_renaming_touches_only_that_table_s_columns():
    text = 'a: 2a + aa + t.a + lookup(t.b, a) + (k = "a") + sum(`a`)  # a'

    assert with_columns_renamed(text, STANDARD, {"a": "e3", "sum": "s"}) == (
        'a: 2 e3 + aa + t.a + lookup(t.b, a) + (k = "a") + sum(e3)  # a'
    )
    assert with_columns_renamed(text, STANDARD, {"a": "a (kg)"}, "t") == (
        'a: 2a + aa + t.`a (kg)` + lookup(t.b, `a (kg)`) + (k = "a") + sum(`a`)  # a'
    )


def test_a_range_reads_the_columns_between_its_ends():
    assert set(columns_named("matrix(b..d) + t.e", STANDARD, list("abcde"))) == set("bcd")


def test_a_column_renamed_to_a_function_stays_a_factor():
    text = with_columns_renamed("a(1 + 2) + a", STANDARD, {"a": "Round"})
    scope = Scope(definitions(Source("`Round` = 10")))

    assert scope.number(parse_formula(Source(text))) == 40
