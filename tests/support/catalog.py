"""The catalog as test parameters, and reports to look at."""

from functools import cache

import pytest

from mmdesk.methods.catalog import all_methods, find_method
from mmdesk.methods.runner import run_method

every_method = pytest.mark.parametrize("method", all_methods(), ids=lambda method: method.id)
every_example = pytest.mark.parametrize(
    ("method", "number"),
    [
        pytest.param(method, number, id=f"{method.id}-{number}")
        for method in all_methods()
        for number in range(len(method.examples))
    ],
)


@cache
def example_report(method_id, language="en", number=0):
    method = find_method(method_id)
    table, options = method.examples[number].load(language, method.options)
    return run_method(method_id, table, options, language)


def warning_codes(report):
    return {warning.code for warning in report.warnings}
