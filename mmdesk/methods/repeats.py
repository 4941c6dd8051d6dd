"""Runs a method once for each group of rows, or for each of some columns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods.declaration import Method
from mmdesk.methods.inputs import Inputs
from mmdesk.report import Report
from mmdesk.tables import Table
from mmdesk.tables.levels import Levels

MAX_RUNS = 200
REPEAT_OPTIONS = ("by", "by_columns")


@dataclass(frozen=True)
class Run:
    name: str
    inputs: Inputs
    options: Mapping[str, Any]
    positions: np.ndarray | None = None
    """Its rows in the whole table, under `by`."""
    new_positions: np.ndarray | None = None
    """Its rows in `new_data`."""


@dataclass(frozen=True)
class Outcomes:
    inputs: Inputs
    by: str | None
    done: list[tuple[Run, Report]]
    failed: dict[str, InputError]
    new_row_count: int


def run_each(
    method: Method,
    inputs: Inputs,
    options: Mapping[str, Any],
    run_one: Callable[[Inputs, Mapping[str, Any], Progress], Report],
    progress: Progress,
) -> Outcomes:
    """A refused run does not stop the others."""

    def parsed(name: str) -> Any:
        return None if options.get(name) is None else method.options.option(name).parse(options[name], inputs.table)

    by, by_columns, new_data = parsed("by"), parsed("by_columns"), parsed("new_data")
    if by and by_columns:
        raise InputError(msg("Repeat either for each group or for each column, not both."), "by_columns")
    common = {name: value for name, value in options.items() if name not in REPEAT_OPTIONS}
    if by:
        runs = list(_by_level(method, inputs, common, by, new_data))
    else:
        _check_count(len(by_columns), "by_columns")
        slot = method.options.repeated_column()
        runs = [Run(name, Inputs(inputs.table, inputs.language), {**common, slot or "": name}) for name in by_columns]
    done, failed = [], {}
    for index, run in enumerate(runs):
        progress.report(index / len(runs))
        share = progress.part(index / len(runs), (index + 1) / len(runs))
        try:
            done.append((run, run_one(run.inputs, run.options, share)))
        except InputError as error:
            failed[run.name] = error
    if not done:
        name, first = next(iter(failed.items()))
        raise InputError(msg("Every run was refused. {run}: {problem}", run=name, problem=first.message), first.field)
    return Outcomes(inputs, by, done, failed, new_data.row_count if new_data else 0)


def _by_level(
    method: Method, inputs: Inputs, options: Mapping[str, Any], by: str, new_data: Table | None
) -> Iterator[Run]:
    # A column that only names the rows is not analyzed: `label`, or for a model whichever comes first.
    analyzed = {name: value for name, value in options.items() if name != "label"}
    if by in method.options.columns_named(analyzed, ["", *inputs.table.names]):
        raise InputError(
            msg(
                "“{column}” splits the rows, so it cannot be analyzed too. Take it out of the other fields.", column=by
            ),
            "by",
        )
    if new_data is not None and by not in new_data:
        raise InputError(
            msg("The table to predict needs the column “{column}” too, to tell its groups.", column=by), "new_data"
        )
    rows = inputs.complete_rows([by])
    levels = rows.levels(by)
    _check_count(len(levels), "by")
    new_levels = Levels.of(new_data[by].cells) if new_data else None
    for code, name in enumerate(levels.names):
        positions = rows.positions[levels.codes == code]
        own = Inputs(inputs.table.take(positions), inputs.language, source_rows=positions)
        if new_data is None or new_levels is None:
            yield Run(name, own, options, positions)
            continue
        new_positions = np.flatnonzero(np.isin(new_levels.codes, np.flatnonzero(np.array(new_levels.names) == name)))
        own_new_data = new_data.take(new_positions) if len(new_positions) else None
        yield Run(name, own, {**options, "new_data": own_new_data}, positions, new_positions)


def _check_count(count: int, field: str) -> None:
    if count > MAX_RUNS:
        message = msg(
            "That makes {count} runs, and the limit is {limit}. Choose fewer groups or columns.",
            count=count,
            limit=MAX_RUNS,
        )
        raise InputError(message, field)
