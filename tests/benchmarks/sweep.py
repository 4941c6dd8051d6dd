"""Every method and export, through a script, the command line and the window; and how time and memory grow."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from threading import Event, Thread

import numpy as np
import psutil

import mmdesk
from mmdesk.methods.catalog import all_methods, find_method
from tests.benchmarks.harness import Figure, seconds
from tests.support.gallery import pause, shown_workbench

SIZES = (1_000, 10_000)
# A sort, or a wider search, adds a little to linear growth. Below the floor, a ratio is only noise.
MOST_GROWTH, FLOOR_SECONDS = 20, 0.1


def example_of(method):
    return method.examples[0].load("en", method.options)


def enlarged(table, rows):
    """Rows drawn at random. Decimals are jittered, and a column that counts up goes on counting."""
    rng = np.random.default_rng(rows)
    frame = table.to_pandas()
    drawn = frame.sample(rows, replace=True, random_state=rng).reset_index(drop=True)
    for name, column in frame.select_dtypes(["number", "datetime"]).items():
        if len(column) > 2 and column.is_unique and column.is_monotonic_increasing:
            drawn[name] = np.arange(1, rows + 1)
        elif column.dtype.kind == "f" and (column % 1).any():
            drawn[name] *= rng.normal(1, 0.03, rows)
    return drawn


def time_and_memory(function):
    process, is_over = psutil.Process(), Event()
    seen = [process.memory_info().rss]

    def watch():
        while not is_over.wait(0.02):
            seen.append(process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    try:
        return seconds(function), (max(seen) - seen[0]) / 1e6
    finally:
        is_over.set()


def growth(method_id):
    table, options = example_of(find_method(method_id))
    mmdesk.run(method_id, table, **options)
    try:
        (small, _), (large, megabytes) = (
            time_and_memory(partial(mmdesk.run, method_id, enlarged(table, rows), **options)) for rows in SIZES
        )
    except mmdesk.InputError as error:
        return Figure(f"{method_id}, refused", 0, detail=str(error)[:70])
    detail = f"{small:.2g} s, then {large:.2g} s and {megabytes:.0f} MB more"
    name = f"{method_id}, times as long on 10 times the rows"
    return Figure(name, large / max(small, FLOOR_SECONDS), at_most=MOST_GROWTH, detail=detail)


def click_to_report(workbench, method):
    workbench.session.replace_project(workbench.session.blank_project())
    workbench.desk.form.open_method(method.id, {})
    workbench.desk.form.load_example(method.examples[0])
    pause(100)
    start = time.perf_counter()
    workbench.desk.form.run_button.click()
    while workbench.session.runs.current:
        pause(2)
    workbench.frame.repaint()
    return time.perf_counter() - start


def examples():
    with shown_workbench() as workbench:
        workbench.start()
        pause(5_000)
        for method in all_methods():
            table, options = example_of(method)
            script = seconds(partial(mmdesk.run, method.id, table, **options))
            command = [sys.executable, "-m", "mmdesk", "run", method.id, "--example"]
            line = seconds(partial(subprocess.run, command, check=True, capture_output=True))
            detail = f"script {script:.2g} s, command line {line:.2g} s"
            yield Figure(
                f"{method.id}, seconds from click to report", click_to_report(workbench, method), detail=detail
            )


def exports(folder):
    table, options = example_of(find_method("topsis"))
    reports = [mmdesk.run("topsis", enlarged(table, rows // 10), **options) for rows in SIZES]
    for suffix in (".docx", ".tex", ".xlsx", ""):
        small, large = (seconds(partial(mmdesk.export, report, folder / f"report{suffix}")) for report in reports)
        name = f"export as {suffix or 'pictures'}, times as long on 10 times the rows"
        yield Figure(name, large / small, at_most=MOST_GROWTH, detail=f"{small:.2g} s, then {large:.2g} s")


def measure():
    yield from examples()
    with tempfile.TemporaryDirectory() as folder:
        yield from exports(Path(folder))
    # A process each, or memory that an earlier method freed would hide the next one's.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        yield from pool.map(growth, [method.id for method in all_methods() if method.table == "required"])
