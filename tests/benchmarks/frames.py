"""How the window holds its frame rate: while a job runs, and on a million rows. Run it with a display."""

import statistics
import time
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer

from mmdesk.i18n import msg
from mmdesk.project.model import SourceTable
from mmdesk.tables.reading import to_table
from tests.benchmarks.data import mixed_frame
from tests.benchmarks.harness import Figure, seconds
from tests.support.gallery import pause, shown_workbench

FRAME = 1 / 60


def gaps_while_scrolling(view, is_over):
    """Scrolls and paints at 60 frames a second until `is_over()`."""
    painted = []
    loop = QEventLoop()

    def scroll():
        if is_over():
            loop.quit()
            return
        view.verticalScrollBar().setValue(view.verticalScrollBar().value() + 3)
        view.viewport().repaint()
        painted.append(time.perf_counter())

    timer = QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(scroll)
    timer.start()
    loop.exec()
    timer.stop()
    return [later - earlier for earlier, later in pairwise(painted)]


def show(workbench, rows):
    workbench.session.add_table(msg("New table"), SourceTable("data", to_table(mixed_frame(rows))))
    pause(3_000)
    while workbench.session.glances.current:
        pause(100)


def during_a_job(workbench):
    show(workbench, 200_000)
    view, runs = workbench.desk.data.view, workbench.session.runs
    workbench.desk.form.open_method("kmeans", {})
    end = time.perf_counter() + 2
    idle = statistics.median(gaps_while_scrolling(view, lambda: time.perf_counter() > end))
    workbench.desk.form.run()
    gaps = gaps_while_scrolling(view, lambda: runs.current is None)
    detail = f"{max(gaps) * 1e3:.0f} ms against {idle * 1e3:.0f} ms, over {sum(gaps):.1f} s"
    yield Figure(
        "longest gap while K-means runs on 200,000 rows, idle frames", max(gaps) / idle, at_most=3, detail=detail
    )


def on_a_million_rows(workbench):
    show(workbench, 1_000_000)
    view, cells = workbench.desk.data.view, workbench.desk.data.commands.cells
    actions = {
        "scrolling a page": lambda turn: view.verticalScrollBar().setValue(turn * 90_001),
        "select all": lambda turn: view.selectAll(),
        "editing a number": lambda turn: cells.type_into(turn, 5, "7"),
        "editing a text": lambda turn: cells.type_into(turn, 1, "白菜"),
    }
    for name, act in actions.items():
        times = []
        for turn in range(1, 10):
            view.go_to(0, 0)
            pause(300)
            times.append(seconds(lambda act=act, turn=turn: (act(turn), view.viewport().repaint())))
        took = statistics.median(times)
        yield Figure(f"{name} at 1,000,000 rows, frames", took / FRAME, at_most=1.5, detail=f"{took * 1e3:.0f} ms")


def measure():
    with shown_workbench() as workbench:
        workbench.start()
        yield from during_a_job(workbench)
        yield from on_a_million_rows(workbench)
