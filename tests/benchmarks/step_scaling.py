"""How the time of every table step and preparation grows from 100,000 rows to 1,000,000."""

from functools import partial

import numpy as np

import mmdesk
from mmdesk.tables.reading import to_table
from tests.benchmarks.harness import Figure, seconds
from tests.benchmarks.table_steps import sales

STEPS = [
    ("compute_column", {"formula": 'left(item, 6) & text(day, "yyyy") & round(kg - mean(kg), 1)', "group": ["item"]}),
    ("filter_rows", {"conditions": [{"column": "item", "test": "one_of", "value": ["item 1", "item 2"]}]}),
    ("sort_rows", {"columns": ["item", "kg"]}),
    ("join_tables", {"keys": ["n", "item"]}),
    ("append_tables", {}),
    ("unpivot", {"columns": ["kg", "price"]}),
    ("remove_duplicates", {"columns": ["day", "item"]}),
    ("split_column", {"column": "item", "separator": " "}),
    ("recode", {"columns": ["item"], "mapping": {"item 1": "item 2"}}),
    ("lag", {"columns": ["kg"], "method": "rolling_mean", "window": 30, "group": ["item"], "time": "n"}),
    ("fill_missing", {"columns": ["kg"], "group": "item", "time": "n"}),
    ("outliers", {"columns": ["kg"], "group": "item"}),
    ("scale", {"columns": ["kg", "price"]}),
    ("encode", {"columns": ["item"], "method": "target", "target": "kg"}),
    ("bin", {"columns": ["kg"], "method": "equal_frequency"}),
    ("interpolate", {"x": "n", "columns": ["kg"]}),
    ("group_summary", {"group": ["item"], "time": "day", "columns": ["kg"], "statistics": ["median", "last"]}),
]


def table_of(rows):
    frame = sales(rows).assign(n=np.arange(rows))
    return to_table(frame.assign(kg=frame["kg"].mask(frame["n"] % 50 == 7)))


def measure():
    tables = [table_of(rows) for rows in (1_000, 100_000, 1_000_000)]
    for method, options in STEPS:
        times = []
        for table in tables:
            second = {"join_tables": {"other": table}, "append_tables": {"others": [table]}}.get(method, {})
            times.append(seconds(partial(mmdesk.run, method, table, **options, **second)))
        detail = f"{times[1]:.2g} s, then {times[2]:.2g} s"
        yield Figure(f"{method}, times as long on 10 times the rows", times[2] / times[1], at_most=25, detail=detail)
