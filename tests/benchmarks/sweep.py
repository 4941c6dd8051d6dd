"""Every method and export, through a script, the command line and the window: on its example, on the largest input
that a team would bring, and on 10 times that.

For a part: `python -m tests.benchmarks.sweep --script|--command|--window|--exports [--cpu] [METHOD or FAMILY...]`.
"""

import itertools
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import mmdesk
from mmdesk.methods.catalog import all_methods, find_method
from tests.benchmarks import ways
from tests.benchmarks.harness import Figure
from tests.benchmarks.large import all_cases
from tests.support.gallery import pause, shown_workbench

# Below this, a ratio is only noise.
FLOOR_SECONDS = 0.1


def example_of(method_id):
    method = find_method(method_id)
    return method.examples[0].load("en", method.options)


def inputs_of(case):
    return (case.make(size) for size in (case.size, 10 * case.size))


def growth(case, way, costs):
    example, small, large = costs
    name = f"{case.method_id} {case.variant}".strip()
    return Figure(
        f"{name}, {way}, times as long on 10 times the {case.unit}",
        large.seconds / max(small.seconds, FLOOR_SECONDS),
        at_most=case.most_growth,
        detail=f"example: {example}; {case.size:,}: {small}; {10 * case.size:,}: {large}",
    )


def script_growth(position, clock):
    case = all_cases()[position]
    run = partial(ways.through_a_script, case.method_id, clock=clock)
    run(*example_of(case.method_id))  # Loads the libraries.
    return growth(case, "script", [run(*each) for each in (example_of(case.method_id), *inputs_of(case))])


def each_case(cases, figures_of):
    """A case that fails is a figure too, and the rest still run."""
    for case in cases:
        try:
            yield from figures_of(case)
        except Exception as error:
            yield Figure(f"{case.method_id} {case.variant}, failures", 1, at_most=0, detail=repr(error)[:300])


def scripts(cases, clock=time.perf_counter):
    def figures_of(case):
        # A process each, or memory that an earlier method freed would hide the next one's.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            yield pool.submit(script_growth, all_cases().index(case), clock).result()

    return each_case(cases, figures_of)


def command_lines(cases):
    def figures_of(case):
        run = partial(ways.through_the_command_line, case.method_id)
        yield growth(case, "command line", [run(), *(run(*each) for each in inputs_of(case))])

    return each_case(cases, figures_of)


@contextmanager
def warm_window():
    """The window, and the length of its idle frame."""
    with shown_workbench() as workbench:
        workbench.start()
        pause(5_000)
        yield workbench, ways.idle_frame(workbench)


def stall(name, costs, idle):
    return Figure(f"{name}, longest gap in idle frames", max(cost.stall for cost in costs) / idle, at_most=3)


def windows(cases):
    def figures_of(case):
        run = partial(ways.through_the_window, workbench, case.method_id)
        costs = [run(*each) for each in (example_of(case.method_id), *inputs_of(case))]
        yield growth(case, "window", costs)
        yield stall(case.method_id, costs, idle)

    with warm_window() as (workbench, idle):
        yield from each_case(cases, figures_of)


def exports(cases):
    """Of the first case's report. The command line's time includes the run."""
    case = cases[0]
    inputs = [example_of(case.method_id), *inputs_of(case)]
    reports = [mmdesk.run(case.method_id, data, **options) for data, options in inputs]
    with tempfile.TemporaryDirectory() as folder, warm_window() as (workbench, idle):
        targets = (Path(folder) / str(number) for number in itertools.count())
        for suffix in (".docx", ".tex", ".xlsx", ""):
            name = f"export as {suffix or 'pictures'}"
            target = Path(folder) / f"report{suffix}"
            mmdesk.export(reports[0], target)
            yield growth(
                case, f"{name}, script", [ways.cost_of(partial(mmdesk.export, each, target)) for each in reports]
            )
            run = partial(ways.through_the_command_line, case.method_id, out=target)
            yield growth(case, f"{name}, command line", [run(), *(run(*each) for each in inputs[1:])])
            costs = []
            for each in inputs:
                ways.through_the_window(workbench, case.method_id, *each)
                costs.append(ways.export_in_the_window(workbench, next(targets).with_suffix(suffix)))
            yield growth(case, f"{name}, window", costs)
            yield stall(name, costs, idle)


def measure():
    cases = all_cases()
    missing = {method.id for method in all_methods()} - {case.method_id for case in cases}
    yield Figure("methods with no large input", len(missing), at_most=0, detail=" ".join(sorted(missing)))
    for way in (scripts, command_lines, windows):
        yield from way(cases)
    yield from exports([case for case in cases if case.method_id == "topsis"])


def main(arguments):
    names = {argument for argument in arguments if not argument.startswith("--")}
    cases = [case for case in all_cases() if not names or names & {case.method_id, find_method(case.method_id).family}]
    # CPU time says more than the clock does on a busy machine.
    clock = time.process_time if "--cpu" in arguments else time.perf_counter
    chosen = {
        "--script": partial(scripts, clock=clock),
        "--command": command_lines,
        "--window": windows,
        "--exports": exports,
    }
    for flag in [flag for flag in chosen if flag in arguments]:
        for figure in chosen[flag](cases):
            print(figure, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
