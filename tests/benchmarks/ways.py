"""The three ways to run a method, each timed with its peak memory."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread
from unittest import mock

import pandas as pd
import psutil

import mmdesk
from mmdesk.gui import dialogs
from mmdesk.gui.form.panel import Draft
from mmdesk.gui.results.deferred import Deferred
from mmdesk.i18n import msg
from mmdesk.methods.links import TableLink, substituted
from mmdesk.project.model import SourceTable
from mmdesk.tables import Table
from mmdesk.tables.reading import to_table
from tests.benchmarks.frames import gaps_while_scrolling
from tests.support.gallery import pause

# The largest options are longer than a command line may be.
RUN_COMMAND_FILE = """
import json, runpy, sys
sys.argv = json.load(open(sys.argv[1]))
runpy.run_module("mmdesk", run_name="__main__")
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2g} s, {self.megabytes:.0f} MB"


@dataclass(frozen=True)
class WindowCost(Cost):
    stall: float
    """The longest gap between two frames while the job runs, in seconds."""
    arrival: float
    """The same from the result's arrival until its first screen is drawn."""

    def __str__(self):
        return f"{super().__str__()}, gaps {self.stall * 1e3:.0f} and {self.arrival * 1e3:.0f} ms"


def cost_of(function, processes=None, clock=time.perf_counter):
    """The time of a call, and the most memory that the processes held during it, beyond what they held before."""
    watched = processes or [psutil.Process()]
    is_over = Event()

    def held():
        return sum(process.memory_info().rss for process in watched)

    def watch():
        while not is_over.wait(0.02):
            seen.append(held())

    seen = [held()]
    Thread(target=watch, daemon=True).start()
    start = clock()
    try:
        function()
        return Cost(clock() - start, (max(*seen, held()) - seen[0]) / 1e6)
    finally:
        is_over.set()


def through_a_script(method_id, data, options, clock=time.perf_counter):
    return cost_of(partial(mmdesk.run, method_id, data, **options), clock=clock)


def through_the_command_line(method_id, data=None, options=None, out=None):
    """With no options it runs the example. The memory is the whole process's."""
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder) / f"{number}.csv" for number in range(100))

        def saved(value):
            if not isinstance(value, pd.DataFrame):
                return value
            value.to_csv(path := next(paths), index=False)
            return str(path)

        command = ["mmdesk", "run", method_id, *([] if data is None else [saved(data)])]
        command += ["--example"] if options is None else ["--options", json.dumps(substituted(options, saved))]
        command += ["--out", str(out)] if out else []
        (typed := Path(folder) / "command.json").write_text(json.dumps(command))
        start, peak = time.perf_counter(), 0
        with psutil.Popen(
            [sys.executable, "-c", RUN_COMMAND_FILE, typed], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.01)
        assert process.returncode == 0, command[:4]
        return Cost(time.perf_counter() - start, peak / 1e6)


def idle_frame(workbench):
    end = time.perf_counter() + 1
    return statistics.median(gaps_while_scrolling(workbench.desk.data.view, lambda: time.perf_counter() > end))


def through_the_window(workbench, method_id, data, options):
    """From the click on Run to the first painted result."""
    _fill_in(workbench, method_id, data, options)
    cost = job_in_the_window(workbench, workbench.desk.form.run_button.click, workbench.session.runs)
    assert workbench.session.project.steps, f"{method_id} was refused in the window"
    return cost


def export_in_the_window(workbench, target):
    """Exports the result on show, answering the dialogs at once."""

    def choose_format(dialog):
        dialog.format.choose(target.suffix or "png")
        return True

    answers = {"show_modal": choose_format, "file_to_save": lambda *_: target, "folder_to_fill": lambda *_: target}
    with mock.patch.multiple(dialogs, **answers):
        return job_in_the_window(workbench, workbench.controls.exporting.export_results, workbench.session.files)


def job_in_the_window(workbench, begin, lane):
    """The memory is the window's and the engine's."""
    view, gaps = workbench.desk.data.view, []

    def run():
        start = time.perf_counter()
        begin()
        gaps.append(time.perf_counter() - start)
        gaps.extend(gaps_while_scrolling(view, lambda: lane.current is None))
        gaps.append(time.perf_counter() - start - sum(gaps))
        workbench.frame.repaint()

    cost = cost_of(run, [psutil.Process(), *([psutil.Process(lane.engine.pid)] if lane.engine else [])])
    drawing = gaps_while_scrolling(view, partial(_is_drawn, workbench))
    return WindowCost(cost.seconds, cost.megabytes, max(gaps[:-1]), max([gaps[-1], *drawing]))


def _fill_in(workbench, method_id, data, options):
    session = workbench.session
    session.replace_project(session.blank_project())

    def opened(value):
        if not isinstance(value, pd.DataFrame | Table):
            return value
        # A table of a DataFrame holds on to it, which no table in the window does.
        table = Table.of({column.name: column.cells for column in to_table(value).columns})
        source = SourceTable(f"data {len(session.project.tables)}", table)
        session.add_table(msg("New table"), source)
        return TableLink(source.id)

    linked = substituted(options, opened)
    table_id = None if data is None else opened(data).id
    workbench.desk.form.restore(Draft(method_id, table_id, linked))
    pause(100)
    while session.glances.current or session.files.current:
        pause(20)


def _is_drawn(workbench):
    page = workbench.desk.results.main.page_view
    if page is None or not page.isVisible():
        return True
    in_view = [place for place in page.findChildren(Deferred) if not place.visibleRegion().isEmpty()]
    return page.is_built and all(place.is_drawn for place in in_view)
