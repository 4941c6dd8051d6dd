from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import preparation as core
from mmdesk.engine.progress import Progress
from mmdesk.formula import written
from mmdesk.i18n import Message, full_number, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.preparation import outlier_report
from mmdesk.methods.preparation.columns import columns_report, filled_numbers
from mmdesk.methods.preparation.outlier_report import RULES, Finding
from mmdesk.methods.preparation.samples import AIR
from mmdesk.methods.tables.conditions import Condition
from mmdesk.methods.tables.steps import StepOptions, wholly_empty
from mmdesk.report import Report
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column
from mmdesk.tables.levels import Levels

_MOST_CLAUSES = 500


class Options(StepOptions):
    columns: Annotated[list[str], fields.Columns(msg("Columns"), msg("Each is judged by itself."), role="measure")]
    method: Annotated[
        Literal["iqr", "zscore", "mad", "grubbs"],
        fields.Choice(
            msg("Outlier rule"), msg("The box plot rule and MAD are not misled by the outliers themselves."), RULES
        ),
    ] = "iqr"
    multiplier: Annotated[
        float | None,
        fields.Number(
            msg("Multiplier"),
            msg("Automatic is 1.5 for the box plot rule, and 3 for the others."),
            above=0,
            at_most=1e6,
            when=fields.When("method", "iqr", "zscore", "mad"),
        ),
    ] = None
    alpha: Annotated[
        float,
        fields.Number(
            msg("Significance level"),
            msg("The chance of flagging a value in normal data."),
            at_least=1e-12,
            below=1,
            when=fields.When("method", "grubbs"),
        ),
    ] = 0.05
    action: Annotated[
        Literal["flag", "blank", "cap"],
        fields.Choice(
            msg("What to do with them"),
            msg("The table itself changes only when you say so."),
            {
                "flag": msg("Mark them with 1"),
                "blank": msg("Empty their cells"),
                "cap": msg("Move them to the nearer bound"),
            },
        ),
    ] = "flag"
    group: Annotated[
        str | None,
        fields.Column(
            msg("Within groups of"), msg("Each value is judged against its own group."), kinds=fields.ANY_KIND
        ),
    ] = None
    label: Annotated[str | None, fields.LABEL] = None

    @property
    def reach(self) -> float:
        return self.multiplier or (1.5 if self.method == "iqr" else 3.0)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    rows = inputs.all_rows()
    levels = rows.levels(options.group) if options.group else Levels([""], np.zeros(rows.n, dtype=np.int64))
    if not len(levels):
        raise wholly_empty(options.group, "group")
    findings = [_find(inputs, name, levels, options) for name in progress.each(options.columns)]
    _warn(inputs, findings, options)

    def bounds(fences: core.Fences) -> Any:
        ends = [None if np.isnan(low) else [low, high] for low, high in zip(fences.low, fences.high, strict=True)]
        return dict(zip(levels.names, ends, strict=True)) if options.group else ends[0]

    has_tests = options.method == "grubbs" and not options.group
    data = {
        "outlier_rows": {each.name: inputs.row_number(each.rows) for each in findings},
        "bounds": {each.name: bounds(each.fences) for each in findings},
        "grubbs": {each.name: each.fences.tests for each in findings} if has_tests else None,
    }
    blocks = [
        outlier_report.bounds_table(findings, options.group, levels),
        *outlier_report.outliers_table(findings, inputs, [options.label, options.group]),
        *(outlier_report.grubbs_table(findings) if has_tests else ()),
        *outlier_report.charts(findings, levels.codes, is_capped=options.action == "cap"),
        outlier_report.formula(options.method, options.reach, options.alpha),
    ]
    suffixes = {"flag": msg("outlier", "suffix"), "blank": msg("cleaned", "suffix"), "cap": msg("capped", "suffix")}
    return columns_report(
        {each.name: Column.of(each.name, _treated(each, levels.codes, options.action)) for each in findings},
        _reading(findings, options),
        data,
        blocks,
        inputs.say(suffixes[options.action]),
        _deletion(inputs, findings, options.group, levels),
    )


def _find(inputs: Inputs, name: str, levels: Levels, options: Options) -> Finding:
    filled_numbers(inputs, name, core.FEWEST_TO_JUDGE)
    x = inputs.numbers(name)
    if options.method == "grubbs":
        fences = core.grubbs_fences(x, levels.codes, len(levels), options.alpha)
    else:
        fences = core.spread_fences(options.method, x, levels.codes, len(levels), options.reach)
    return Finding(name, x, fences, np.flatnonzero(fences.outside(x, levels.codes)))


def _treated(finding: Finding, groups: np.ndarray, action: str) -> np.ndarray:
    if action != "flag":
        return finding.treated(groups, is_capped=action == "cap")
    flags = np.where(np.isnan(finding.values) | (groups < 0), np.nan, 0)
    flags[finding.rows] = 1
    return flags


def _warn(inputs: Inputs, findings: list[Finding], options: Options) -> None:
    def is_blind(counts: np.ndarray) -> bool:
        n = counts[counts > 0]
        greatest_z = (n - 1) / np.sqrt(n)  # That n values can have.
        is_out_of_reach = options.method == "zscore" and np.any(options.reach >= greatest_z)
        return bool(is_out_of_reach or np.any(n < core.FEWEST_TO_JUDGE))

    def is_flat(fences: core.Fences) -> bool:
        return bool(np.any(np.isnan(fences.low) & (fences.counts >= core.FEWEST_TO_JUDGE)))

    if names := [each.name for each in findings if is_blind(each.fences.counts)]:
        text = msg(
            "{columns} has too few values, in all or in a group, for any to pass the bounds of this rule. "
            "From 3 values on, Grubbs' test can find one.",
            columns=listing(names),
        )
        grubbs = Remedy(msg("Use Grubbs' test"), "outliers", {"method": "grubbs"})
        inputs.warn("cannot_detect", text, grubbs if options.method == "zscore" else None)
    if names := [each.name for each in findings if is_flat(each.fences)]:
        text = msg(
            "Most values of {columns} are equal, in all or in a group, so there is no spread to judge by and "
            "nothing was flagged there.",
            columns=listing(names),
        )
        by_std = Remedy(msg("Use the 3σ rule"), "outliers", {"method": "zscore"})
        varies = any(np.nanmin(each.values) < np.nanmax(each.values) for each in findings if each.name in names)
        inputs.warn("zero_spread", text, by_std if varies and options.method in ("iqr", "mad") else None)
    if skewed := [each for each in findings if len(each.rows) >= 3 and len(each.rows) > 0.1 * each.fences.counts.sum()]:
        names, least = [each.name for each in skewed], min(np.nanmin(each.values) for each in skewed)
        text = msg(
            "Over 10% of {columns} was flagged. The data are probably skewed rather than wrong: try their logarithm.",
            columns=listing(names),
        )
        logs = Remedy(msg("Take logarithms"), "scale", {"columns": names, "method": "log" if least > 0 else "log1p"})
        inputs.warn("many_outliers", text, logs if least > -1 else None)


def _reading(findings: list[Finding], options: Options) -> Message:
    most = max(findings, key=lambda each: len(each.rows))
    setting = f"α = {full_number(options.alpha)}" if options.method == "grubbs" else f"t = {full_number(options.reach)}"
    has_bounds = not options.group and not np.isnan(most.fences.low[0])
    return sentences(
        msg(
            "{rule} ({setting}) finds {count} {count:outlier|outliers}.",
            rule=RULES[options.method],
            setting=setting,
            count=sum(len(each.rows) for each in findings),
        ),
        _rule_sentence(options),
        msg(
            "“{column}” has {count} outside its bounds of {low} to {high}.",
            column=most.name,
            count=len(most.rows),
            low=most.fences.low[0],
            high=most.fences.high[0],
        )
        if has_bounds
        else None,
        msg("Each group of “{group}” was treated by itself.", group=options.group) if options.group else None,
        msg("An extreme value need not be an error: look at each before you change it.") if len(most.rows) else None,
    )


def _rule_sentence(options: Options) -> Message:
    return {
        "iqr": msg("The bounds lie t interquartile ranges beyond the quartiles."),
        "zscore": msg("The bounds are the mean ± t standard deviations."),
        "mad": msg("The bounds are the median ± t × 1.4826 × the median absolute deviation."),
        "grubbs": msg("The value farthest from the mean is tested and set aside, until one passes."),
    }[options.method]


def _deletion(inputs: Inputs, findings: list[Finding], group: str | None, levels: Levels) -> list[Remedy]:
    """By the bounds and not by row numbers, so that the filter stays right when rows move."""
    clauses = []
    for each in findings:
        for code in np.unique(levels.codes[each.rows])[: _MOST_CLAUSES + 1]:
            low, high = (full_number(float(f"{ends[code]:.14g}")) for ends in (each.fences.low, each.fences.high))
            clause = f"not {low} <= {written(each.name)} <= {high}"
            if group:
                kind, level = inputs.table[group].kind, levels.names[code]
                member = Condition(group, kind, "equals", (float(level) if kind == "number" else level,))
                clause = f"{member.formula()} and {clause}"
            clauses.append(clause)
    options = {"formula": f"iferror({' or '.join(clauses)}, 0)", "action": "drop"}
    return [Remedy(msg("Delete the flagged rows"), "filter_rows", options)] if 0 < len(clauses) <= _MOST_CLAUSES else []


METHOD = Method(
    id="outliers",
    name=msg("Outliers", "method"),
    summary=msg("Finds values that lie far from the rest, and marks, empties or caps them."),
    aliases=("3σ", "box plot", "Grubbs", "winsorize", "拉依达准则", "箱线图法", "格拉布斯", "缩尾", "离群点"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["PM2.5", "Humidity"], "method": "zscore", "label": "Date"}, AIR)],
)
