from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Text, listing, msg, optional_sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.tables.cell_fields import Replacements, places_among, read_as
from mmdesk.methods.tables.samples import MEDALS
from mmdesk.methods.tables.steps import COLUMN, EMPTY, LISTED_ROWS, ROWS, StepOptions, cell_at, first_of
from mmdesk.report import Cells, Reading, Report, TableBlock
from mmdesk.tables import Column, Table, kinds
from mmdesk.tables.numbers import parse_numbers


class Options(StepOptions):
    columns: Annotated[
        list[str],
        fields.Columns(msg("Columns"), msg("Stray and invisible spaces are always removed."), kinds=fields.ANY_KIND),
    ]
    lookup: Annotated[
        Table | None,
        fields.OtherTable(msg("Lookup table"), msg("Old values in its first column, and new ones in its second.")),
    ] = None
    mapping: Annotated[
        dict[str, str | None] | None,
        Replacements(
            msg("Replacements"),
            msg("Type a new value beside each old one that should change. Only whole cells are replaced."),
            when=fields.When("lookup", None),
        ),
    ] = None
    others: Annotated[
        Literal["keep", "empty"],
        fields.Choice(
            msg("All other values"),
            msg("What becomes of values that have no replacement."),
            {"keep": msg("Stay as they are"), "empty": msg("Become empty")},
        ),
    ] = "keep"


@dataclass(frozen=True)
class Rules:
    old: list[str | None]
    new: list[str | None]
    option: str


@dataclass(frozen=True)
class Recoded:
    """One entry for each distinct cell, and a last one for the empty cell."""

    column: Column
    before: Any
    after: Any
    counts: np.ndarray
    rules: np.ndarray
    """The rule applied, or -1."""

    @property
    def changes(self) -> np.ndarray:
        differs = pc.not_equal(pc.fill_null(self.before, ""), pc.fill_null(self.after, ""))
        return np.flatnonzero(np.asarray(differs) & (self.counts > 0))


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    rules = _rules(options)
    results = {name: _recode(inputs.table[name], rules, options) for name in progress.each(options.columns)}
    _warn(inputs, rules, results)
    changed = {name: int(result.counts[result.changes].sum()) for name, result in results.items()}
    before = {name: len(result.before) - 1 for name, result in results.items()}
    after = {
        name: pc.count_distinct(result.after.filter(result.counts > 0)).as_py() for name, result in results.items()
    }
    most_changed = max(changed, key=changed.__getitem__)
    reading = msg(
        "{count} {count:cell|cells} changed. “{column}” had {before} different values, and now has {after}.",
        count=sum(changed.values()),
        column=most_changed,
        before=before[most_changed],
        after=after[most_changed],
    )
    overview = [
        Cells(COLUMN, options.columns),
        Cells(msg("Cells changed"), list(changed.values())),
        Cells(msg("Different values before"), list(before.values())),
        Cells(msg("Different values after"), list(after.values())),
    ]
    columns = {name: result.column for name, result in results.items()}
    return Report(
        {"columns": columns, "changed": changed, "levels_before": before, "levels_after": after},
        [Reading(reading), TableBlock("overview", msg("Changes by column"), overview), *_changes_table(results)],
        list(columns.values()),
        replaces_source=True,
    )


def _rules(options: Options) -> Rules:
    if options.lookup is None:
        pairs = list((options.mapping or {}).items())
    elif options.mapping:
        raise InputError(msg("Give either replacements or a lookup table, not both."), "lookup")
    elif len(options.lookup.columns) < 2:
        raise InputError(msg("A lookup table needs two columns: the old values, then the new ones."), "lookup")
    else:
        old, new = (kinds.as_text(column.cells).to_pylist() for column in options.lookup.columns[:2])
        pairs = [pair for pair in zip(old, new, strict=True) if any(pair)]
    old, new = ([core.clean_text(pair[side] or "") or None for pair in pairs] for side in (0, 1))
    return Rules(old, new, "mapping" if options.lookup is None else "lookup")


def _recode(source: Column, rules: Rules, options: Options) -> Recoded:
    _refuse_contradictions(source, rules)
    coded = core.exact_codes(source.cells)
    distinct = pa.concat_arrays([coded.distinct, pa.nulls(1, source.cells.type)])
    codes = np.where(coded.codes < 0, len(coded.distinct), coded.codes)
    before = kinds.as_text(distinct)
    clean = core.cleaned(before)
    applied = places_among(Column.of("", distinct), rules.old)
    if None in rules.old:
        applied[np.asarray(clean.is_null())] = rules.old.index(None)
    counts = np.bincount(codes, minlength=len(distinct))
    applied[counts == 0] = -1
    replacements = core.taken(pa.array(rules.new, pa.string()), applied)
    texts = replacements if options.others == "empty" and rules.old else pc.if_else(applied >= 0, replacements, clean)
    # Numbers too long to be read as numbers from a file are still numbers here.
    stay_numbers = source.kind == "number" and kinds.reread("", replacements).kind == "number"
    after = parse_numbers(texts) if stay_numbers else kinds.reread(source.name, texts).cells
    column = Column.of(source.name, after.take(codes))
    return Recoded(column, before, kinds.as_text(after), counts, applied)


def _refuse_contradictions(source: Column, rules: Rules) -> None:
    outcomes: dict[Any, str | None] = {}
    for old, key, new in zip(rules.old, read_as(source.kind, rules.old).to_pylist(), rules.new, strict=True):
        first = outcomes.setdefault(old if key is None else key, new)
        if first != new:
            message = msg(
                "“{old}” is given two new values, “{first}” and “{second}”. Keep one.",
                old=old or EMPTY,
                first=first or EMPTY,
                second=new or EMPTY,
            )
            raise InputError(message, rules.option)


def _warn(inputs: Inputs, rules: Rules, results: dict[str, Recoded]) -> None:
    if rules.option == "mapping":
        keys = [core.key_text(old or "") for old in rules.old]
        used = {keys[rule] for result in results.values() for rule in np.unique(result.rules) if rule >= 0}
        if unused := [old or EMPTY for old, key in zip(rules.old, keys, strict=True) if key not in used]:
            inputs.warn("unused_mapping", msg("No cell holds {values}. Check the spelling.", values=listing(unused)))
    new = kinds.read_values("", rules.new)
    if new.kind != "number" or new.cells.null_count == len(new):
        return
    for name, result in results.items():
        texts = kinds.misfits(result.after, parse_numbers(result.after))
        if result.column.kind == "text" and len(texts):
            text = msg(
                "Every new value is a number, but “{column}” stays text because of {values}. Replace those too.",
                column=name,
                values=[cell_at(result.after, place) for place in texts[:8]],
            )
            inputs.warn("mixed_result", text)


def _changes_table(results: dict[str, Recoded]) -> list[TableBlock]:
    lines: list[tuple[str, Text, Text, int]] = []
    for name, result in results.items():
        for place in result.changes[: LISTED_ROWS - len(lines)]:
            old, new = cell_at(result.before, place), cell_at(result.after, place)
            lines.append((name, visible(old) or EMPTY, new or EMPTY, result.counts[place]))
    if not lines:
        return []
    headers = (COLUMN, msg("Old value"), msg("New value"), ROWS)
    columns = [Cells(header, list(values)) for header, values in zip(headers, zip(*lines, strict=True), strict=True)]
    has_dots = any("·" in str(old) for _, old, _, _ in lines)
    notes = [
        msg("A dot stands for a space or an invisible character.") if has_dots else None,
        first_of(len(lines), sum(len(result.changes) for result in results.values())),
    ]
    return [TableBlock("changes", msg("Old and new values"), columns, optional_sentences(*notes))]


def visible(text: str) -> str:
    """In a text that is not clean, each space or invisible character as a dot."""
    if core.clean_text(text) == text:
        return text
    return "".join(character if core.clean_text(character) else "·" for character in text)


METHOD = Method(
    id="recode",
    name=msg("Replace and clean values"),
    summary=msg("Removes stray spaces, unifies spellings, merges categories or reverses a scale."),
    aliases=("replace", "map", "trim", "查找替换", "去空格", "合并类别", "统一名称", "反向计分"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["Country"], "mapping": {"USA": "United States", "NZL": "New Zealand"}}, MEDALS)],
    is_table_step=True,
)
