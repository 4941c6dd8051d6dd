import math

import numpy as np
import pytest

import mmdesk
from tests.support.catalog import warning_codes


def svd(table, **options):
    return mmdesk.run("svd", table, **{"columns": list(table)} | options)


def test_a_two_by_two_matrix_by_hand():
    # A'A is [[25, 20], [20, 25]], with eigenvalues 45 and 5.
    report = svd({"a": [3, 4], "b": [0, 5]})
    values = report.values

    assert values["singular_values"] == pytest.approx([math.sqrt(45), math.sqrt(5)])
    assert (values["rank"], values["relative_error"]) == (1, pytest.approx(math.sqrt(0.1)))
    assert values["right_vectors"]["a"]["S1"] == pytest.approx(math.sqrt(0.5))
    assert values["scores"]["S1"] == pytest.approx([3 / math.sqrt(2), 9 / math.sqrt(2)])
    assert report.table.to_pandas().to_numpy() == pytest.approx(np.array([[1.5, 1.5], [4.5, 4.5]]))


def test_the_small_values_of_lauchli_s_matrix_survive():
    values = svd({"a": [1, 1e-9, 0], "b": [1, 0, 1e-9]}, energy=1).values

    assert values["singular_values"][1] == pytest.approx(1e-9, abs=1e-14)
    assert (values["numerical_rank"], values["rank"]) == (2, 2)


def test_centering_takes_the_level_out_and_puts_it_back():
    table = {"a": [101, 102, 103], "b": [206, 204, 202]}
    centered = svd(table, center=True)

    assert warning_codes(svd(table)) == {"mean_dominated"}
    assert (warning_codes(centered), centered.values["numerical_rank"]) == (set(), 1)
    assert centered.values["reconstruction"]["b"] == pytest.approx(table["b"])


@pytest.mark.parametrize(
    ("a", "options", "cause"),
    [
        ([0, 0], {}, "Every cell is zero"),
        ([0.1, 0.1], {"center": True}, "No column varies"),
        ([1, None], {}, "“a” is empty in row 2"),
        ([1, 2], {"rank": 3}, "“rank” cannot be 3"),
        ([1, 2], {"energy": 90}, "energy"),
    ],
)
def test_refusals(a, options, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        svd({"a": a, "b": [0, 0]}, **options)
