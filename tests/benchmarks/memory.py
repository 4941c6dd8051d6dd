"""Whether the window and its engine grow over 500 runs."""

import psutil

from tests.benchmarks.harness import Figure
from tests.support.gallery import pause, shown_workbench

RUNS, WARM_UP = 500, 250


def megabytes():
    window = psutil.Process()
    return sum(process.memory_info().rss for process in (window, *window.children())) / 1e6


def measure():
    with shown_workbench() as workbench:
        workbench.start()
        panel = workbench.desk.form
        panel.open_method("gm11", {})
        panel.load_example(panel.method.examples[0])
        sizes = []
        for _ in range(RUNS):
            panel.run()
            while workbench.session.runs.current:
                pause(5)
            pause(20)
            sizes.append(megabytes())
    detail = f"{sizes[WARM_UP]:.0f} MB, then {sizes[-1]:.0f} MB"
    yield Figure(
        f"memory after {RUNS} runs over that after {WARM_UP}", sizes[-1] / sizes[WARM_UP], at_most=1.05, detail=detail
    )
