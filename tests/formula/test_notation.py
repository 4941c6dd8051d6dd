import pytest

from mmdesk.charts.typeset import typeset
from mmdesk.formula import Source, statements
from mmdesk.report.notation import statement_latex


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("(a + 1)/(2x1)", r"\frac{a + 1}{2\,x_{1}}"),
        ("2*3^(n - 1)", r"2 \cdot 3^{n - 1}"),
        ("x[i]' = S'^2", r"x'_{i} = \left(S'\right)^{2}"),
        ("beta2'' + 价格'", r"{\beta}''_{2} + \text{价格}'"),
        ("sum(x[i] + 1, i, 1, n) y", r"\left(\sum_{i=1}^{n} \left(x_{i} + 1\right)\right)\,y"),
        ("k in 0..5", r"k \in \left[0,\ 5\right]"),
        ("x[i] <= 5% for i = 1..n", r"x_{i} \leq 5\% ,\quad i = 1,\ldots,n"),
    ],
)
def test_a_statement_is_typeset_as_on_paper(typed, expected):
    line = statement_latex(statements(Source(typed))[0])

    assert line == expected
    assert typeset(line).any()
