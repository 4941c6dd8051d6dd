from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from mmdesk.core import preparation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.preparation.columns import columns_report
from mmdesk.methods.preparation.samples import AIR, RISKS
from mmdesk.methods.tables.cell_fields import LevelOrder, places_in_order
from mmdesk.methods.tables.steps import COLUMN, ROWS, StepOptions, check_size, first_rows, wholly_empty
from mmdesk.report import Block, Cells, Formula, Reading, Report, TableBlock, latex
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column, unique_name
from mmdesk.tables.levels import Levels

MANY_LEVELS = 30
MAX_LEVELS = 500
_METHODS = {
    "one_hot": msg("One-hot coding"),
    "from_one_hot": msg("One-hot columns back to one code"),
    "ordinal": msg("Ordinal coding"),
    "integer": msg("Integer coding"),
    "frequency": msg("Frequency coding"),
    "target": msg("Target coding"),
}
_TARGET_CODE = r"c_l = \frac{\sum_{i \in l} y_i + m\,\overline{y}}{n_l + m}"
_TARGET_ONLY = fields.When("method", "target")


class Options(StepOptions):
    columns: Annotated[
        list[str],
        fields.Columns(
            msg("Columns"), msg("The categories to turn into numbers."), kinds=fields.ANY_KIND, role="category"
        ),
    ]
    method: Annotated[
        Literal["one_hot", "from_one_hot", "ordinal", "integer", "frequency", "target"],
        fields.Choice(msg("Way of coding"), msg("One-hot suits categories that have no order."), _METHODS),
    ] = "one_hot"
    drop_first: Annotated[
        bool,
        fields.Flag(
            msg("Leave out the first level"),
            msg("A regression with an intercept needs this."),
            when=fields.When("method", "one_hot"),
        ),
    ] = False
    level_order: Annotated[
        Sequence[str],
        LevelOrder(msg("Order of levels"), msg("The lowest level becomes 1."), when=fields.When("method", "ordinal")),
    ] = ()
    target: Annotated[
        str | None,
        fields.Column(
            msg("Target column"),
            msg("Each level is coded by its mean of this."),
            kinds=("number", "text"),
            when=_TARGET_ONLY,
        ),
    ] = None
    smoothing: Annotated[
        float,
        fields.Number(
            msg("Smoothing m"),
            msg("Pulls rare levels to the overall mean, as if each had this many average rows."),
            at_least=0,
            at_most=1e12,
            when=_TARGET_ONLY,
        ),
    ] = 10
    folds: Annotated[
        int,
        fields.Integer(
            msg("Folds"),
            msg("A row's code comes from the other folds only."),
            at_least=2,
            when=_TARGET_ONLY,
            advanced=True,
        ),
    ] = 5
    seed: Annotated[int, replace(fields.SEED, when=_TARGET_ONLY)] = 0


@dataclass(frozen=True)
class Coding:
    levels: Sequence[str]
    counts: np.ndarray
    codes: np.ndarray
    """By level."""
    by_row: np.ndarray


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if options.method == "one_hot":
        return _one_hot(inputs, options)
    if options.method == "from_one_hot":
        codings = {"code": _from_one_hot(inputs, options.columns)}
    else:
        codings = {name: _coding(inputs, name, options) for name in progress.each(options.columns)}
    made = {name: Column.of(name, coding.by_row) for name, coding in codings.items()}
    mapping = {name: dict(zip(each.levels, each.codes.tolist(), strict=True)) for name, each in codings.items()}
    codes = np.concatenate([each.codes for each in codings.values()])
    table = _mapping_table(codings, Cells(msg("Code", "encoding"), codes))
    blocks: list[Block] = [table]
    if options.method == "target":
        note = msg("These codes come from all rows. Those in the new column leave out a fold, and so differ a little.")
        line = _TARGET_CODE + rf", \quad m = {latex.number(options.smoothing)}"
        blocks = [replace(table, note=note), Formula("target", _METHODS["target"], [line])]
    reading = _reading(inputs, options, codings)
    if options.method == "from_one_hot":
        return Report({"columns": made, "mapping": mapping}, [Reading(reading), *blocks], list(made.values()))
    return columns_report(made, reading, {"mapping": mapping}, blocks, inputs.say(msg("code", "suffix")))


def _levels(inputs: Inputs, name: str) -> Levels:
    levels = inputs.all_rows().levels(name)
    if not len(levels):
        raise wholly_empty(name, "columns")
    return levels


def _one_hot(inputs: Inputs, options: Options) -> Report:
    levels = {name: _levels(inputs, name) for name in options.columns}
    name, most = max(levels.items(), key=lambda entry: len(entry[1]))
    if len(most) > MANY_LEVELS:
        text = msg(
            "“{column}” has {count} levels, and each takes a column. Frequency or target coding takes only one.",
            column=name,
            count=len(most),
        )
        if len(most) > MAX_LEVELS:
            raise InputError(sentences(text, msg("The limit is {limit} levels.", limit=MAX_LEVELS)), "method")
        inputs.warn("many_levels", text, Remedy(msg("Use frequency coding"), "encode", {"method": "frequency"}))
    check_size(inputs.table.row_count, sum(map(len, levels.values())))
    made: dict[str, Column] = {}
    new_names: list[Any] = []
    for name, each in levels.items():
        new_names += [msg("(reference level)")] * options.drop_first
        for code in range(options.drop_first, len(each)):
            new_names.append(unique_name(f"{name}={each.names[code]}", {*made, *inputs.table.names}))
            made[new_names[-1]] = Column.of(new_names[-1], pa.array(each.codes == code, mask=each.codes < 0))
    if not made:
        raise InputError(msg("There is only one level, so leaving it out leaves nothing."), "drop_first")
    codings = {
        name: Coding(each.names, each.counts(), np.arange(len(each)), each.codes) for name, each in levels.items()
    }
    blocks: list[Block] = [
        Reading(_reading(inputs, options, codings)),
        _mapping_table(codings, Cells(msg("New column"), new_names)),
        first_rows([*(inputs.table[name] for name in options.columns), *made.values()]),
    ]
    return Report({"columns": made, "mapping": None}, blocks, list(made.values()))


def _from_one_hot(inputs: Inputs, names: Sequence[str]) -> Coding:
    marks = inputs.all_rows().matrix(names)
    for row, place in np.argwhere((marks != 0) & (marks != 1) & ~np.isnan(marks))[:1]:
        message = msg(
            "“{column}” has {value:full} in row {row}. One-hot columns hold only 0 and 1.",
            column=names[place],
            value=marks[row, place],
            row=inputs.row_number(row),
        )
        raise InputError(message, "columns")
    for row in np.flatnonzero(np.sum(marks == 1, axis=1) > 1)[:1]:
        first, second = np.flatnonzero(marks[row] == 1)[:2]
        message = msg(
            "Row {row} has a 1 in both “{first}” and “{second}”, so it has no single code.",
            row=inputs.row_number(row),
            first=names[first],
            second=names[second],
        )
        raise InputError(message, "columns")
    codes = np.arange(1, len(names) + 1)
    return Coding(names, np.sum(marks == 1, axis=0), codes, np.sum(marks * codes, axis=1))


def _coding(inputs: Inputs, name: str, options: Options) -> Coding:
    levels, column = _levels(inputs, name), inputs.table[name]
    if options.method == "ordinal" and options.level_order:
        places, size = places_in_order(column, options.level_order), len(options.level_order)
        counts = np.bincount(places[~np.isnan(places)].astype(np.int64), minlength=size)
        return Coding(options.level_order, counts, np.arange(1, size + 1), places + 1)
    if options.method == "target":
        y = _target(inputs, options)[0]
        codes = core.target_codes(levels.codes, len(levels), y, options.smoothing, options.folds, options.seed)
        return Coding(levels.names, levels.counts(), codes.by_level, codes.by_row)
    if column.kind == "text" and options.method == "ordinal":
        message = msg(
            "“{column}” is text, so give the order of its levels (level_order), from low to high.", column=name
        )
        raise InputError(message, "level_order")
    if column.kind == "text" and options.method == "integer" and len(levels) >= 3:
        text = msg(
            "The levels of “{column}” were numbered as they first appear, and a model will take that for an order. "
            "Use one-hot coding, or ordinal coding with the true order.",
            column=name,
        )
        inputs.warn("arbitrary_order", text, Remedy(msg("Use one-hot coding"), "encode", {"method": "one_hot"}))
    counts = levels.counts()
    by_level = counts / counts.sum() if options.method == "frequency" else np.arange(1, len(levels) + 1)
    return Coding(levels.names, counts, by_level, np.append(by_level, np.nan)[levels.codes])


def _target(inputs: Inputs, options: Options) -> tuple[np.ndarray, str | None]:
    """The target as numbers, and for two classes the one that counts as 1."""
    if options.target is None or options.target in options.columns:
        raise InputError(msg("Choose a target column (target) that is not itself being coded."), "target")
    classes = Levels.of(inputs.table[options.target].cells) if not inputs.is_numeric(options.target) else None
    if classes is not None and len(classes) == 2:
        return np.where(classes.codes < 0, np.nan, classes.codes), classes.names[1]
    y = inputs.numbers(options.target)
    if np.count_nonzero(~np.isnan(y)) < 2:
        raise InputError(msg("The target needs at least 2 values."), "target")
    return y, None


def _mapping_table(codings: dict[str, Coding], results: Cells) -> TableBlock:
    columns = [
        Cells(COLUMN, pa.array([name for name, each in codings.items() for _ in each.levels])),
        Cells(msg("Level", "factor"), pa.array([level for each in codings.values() for level in each.levels])),
        Cells(ROWS, np.concatenate([each.counts for each in codings.values()])),
    ]
    return TableBlock("mapping", msg("Levels and their codes"), [*columns, results])


def _reading(inputs: Inputs, options: Options, codings: dict[str, Coding]) -> Message:
    name, first = next(iter(codings.items()))
    details = [msg("“{column}” has {count} {count:level|levels}.", column=name, count=len(first.levels))]
    if options.method != "one_hot":
        pairs = [
            msg("{level} → {code}", level=level, code=code)
            for level, code in zip(first.levels[:4], first.codes, strict=False)
        ]
        details.append(msg("Its codes begin {pairs}.", pairs=pairs))
    if options.method == "frequency":
        details.append(msg("A code is the level's share of the {count} filled cells.", count=first.counts.sum()))
    if options.method == "target":
        formula = msg(
            "A code is (the level's sum of “{target}” + m × the mean) / (the level's count + m), with m = {m:full} "
            "and {folds} folds.",
            target=options.target,
            m=options.smoothing,
            folds=min(options.folds, int(np.sum(inputs.table[options.target or ""].filled()))),
        )
        details.append(formula)
        details.append(msg("Each row's code comes from the other folds, so it never holds the row's own target."))
        if positive := _target(inputs, options)[1]:
            details.append(msg("In the target, “{level}” counts as 1.", level=positive))
    return sentences(
        msg("{way} was used for {columns}.", way=_METHODS[options.method], columns=listing(options.columns)),
        *details,
        msg(
            "For linear and logistic regression, one-hot is the right coding of unordered categories: integer codes "
            "would invent an order and equal steps. The machine learning methods encode by themselves, inside "
            "their validation."
        ),
    )


METHOD = Method(
    id="encode",
    name=msg("Encode categories"),
    summary=msg("Turns categories into numbers: a 0/1 column for each, their rank in an order, or a mean."),
    aliases=(
        *("one-hot", "dummy", "label encoding", "独热编码", "哑变量", "0-1编码", "整数编码", "RI编码"),
        *("频率编码", "目标编码"),
    ),
    options=Options,
    run=run,
    examples=[
        Example({"columns": ["Wind"]}, AIR, _METHODS["one_hot"]),
        Example(
            {"columns": ["Health risk"], "method": "ordinal", "level_order": list(RISKS)}, AIR, _METHODS["ordinal"]
        ),
        Example({"columns": ["Wind"], "method": "target", "target": "PM2.5"}, AIR, _METHODS["target"]),
    ],
)
