from __future__ import annotations

from typing import Annotated

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.statistics import checks
from mmdesk.methods.statistics.samples import STUDENTS
from mmdesk.methods.statistics.significance import (
    KURTOSIS_NOTE,
    QUARTILES_NOTE,
    STANDARD_ERROR,
    VARIABLE,
    interval_cells,
)
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Remark, Report, TableBlock
from mmdesk.report.marks import Bars, Box, Boxes, Histogram
from mmdesk.tables.levels import Levels

MOST_GROUPS = 500
_MOST_CHARTS = 30
_MOST_BARS = 20
_MOST_OUTLIERS = 20
_MOST_SENTENCES = 3
COUNT = msg("Count")
_OUTLIERS_NOTE = msg("Outliers lie over 1.5 IQR beyond the quartiles.")
_COUNTS = ("n", "missing", "outliers")
_MAIN_FIGURES: dict[str, Text] = {
    "n": "n",
    "min": msg("Minimum"),
    "max": msg("Maximum"),
    "mean": msg("Mean"),
    "std": msg("Std. deviation"),
    "median": msg("Median"),
}


class Options(BaseOptions):
    columns: Annotated[
        list[str],
        fields.Columns(
            msg("Columns"), msg("Numbers are summarized, and text is counted."), kinds=fields.ANY_KIND, role="measure"
        ),
    ]
    group: Annotated[
        str | None,
        fields.Column(msg("Group by"), msg("Also summarizes each group of rows by itself."), kinds=fields.ANY_KIND),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    for name in options.columns:
        checks.refuse_empty(inputs, name, "columns")
    rows = inputs.all_rows()
    samples = {name: inputs.numbers(name) for name in options.columns if inputs.is_numeric(name)}
    categories = {name: rows.levels(name) for name in options.columns if name not in samples}
    summaries = {name: core.summarize(samples[name], options.alpha) for name in progress.each(list(samples))}
    groups = _read_groups(inputs, options.group) if options.group else {}
    by_group = {
        level: {name: core.summarize(values[members], options.alpha) for name, values in samples.items()}
        for level, members in groups.items()
    }
    constant = [name for name, summary in summaries.items() if summary.min == summary.max]
    constant += [name for name, levels in categories.items() if len(levels) == 1]
    if constant:
        inputs.warn("constant_column", msg("Every filled cell is the same in {columns}.", columns=listing(constant)))

    outliers = {
        name: np.flatnonzero(summary.is_outlier(samples[name]))
        for name, summary in summaries.items()
        if summary.outliers
    }
    blocks: list[Block] = [Reading(_reading(inputs, outliers, summaries, categories))]
    if summaries:
        blocks += _summary_tables(summaries, options.alpha)
    if summaries and options.group:
        blocks.append(_group_table(options.group, by_group, inputs.table[options.group].cells.null_count))
    if outliers:
        blocks.append(_outlier_table(inputs, samples, outliers))
    blocks += [_distribution_chart(name, samples[name], options.group, groups) for name in list(samples)[:_MOST_CHARTS]]
    if len(samples) > _MOST_CHARTS:
        blocks.append(Remark("more_charts", msg("Charts are drawn for the first {count} columns.", count=_MOST_CHARTS)))
    for name, levels in categories.items():
        blocks += _frequency_blocks(name, levels)
    frequencies = {
        name: dict(zip(levels.names, levels.counts().tolist(), strict=True)) for name, levels in categories.items()
    }
    return Report({"summary": summaries, "frequencies": frequencies, "by_group": by_group or None}, blocks)


def _read_groups(inputs: Inputs, group: str) -> dict[str, np.ndarray]:
    levels = checks.read_groups(inputs, group, MOST_GROUPS)
    return dict(zip(levels.names, checks.split_by_level(np.arange(inputs.table.row_count), levels), strict=True))


def _reading(
    inputs: Inputs, outliers: dict[str, np.ndarray], summaries: dict[str, core.Summary], categories: dict[str, Levels]
) -> Message:
    parts = [
        msg(
            "“{column}” averages {mean} with a standard deviation of {std}, and runs from {min} to {max}.",
            column=name,
            mean=summary.mean,
            std=summary.std,
            min=summary.min,
            max=summary.max,
        )
        if summary.n > 1
        else msg("“{column}” has a single value, {value}.", column=name, value=summary.mean)
        for name, summary in list(summaries.items())[:_MOST_SENTENCES]
    ]
    if skewed := [name for name, summary in summaries.items() if abs(summary.skewness or 0) > 1]:
        medians = listing(msg("{column} ({value})", column=name, value=summaries[name].median) for name in skewed)
        parts.append(msg("For skewed columns, quote the median: {medians}.", medians=medians))
    for name in list(outliers)[:_MOST_SENTENCES]:
        rows = inputs.row_number(outliers[name]).tolist()
        parts.append(
            msg(
                "“{column}” has {count:an outlier in row|outliers in rows} {rows}.",
                column=name,
                count=len(rows),
                rows=listing(rows, 5),
            )
        )
    if others := list(outliers)[_MOST_SENTENCES:]:
        parts.append(
            msg("There are also outliers in {columns}; a table below gives their rows.", columns=listing(others))
        )
    for name, levels in list(categories.items())[:_MOST_SENTENCES]:
        counts = levels.counts()
        commonest = {"level": levels.names[counts.argmax()], "share": counts.max() / counts.sum()}
        parts.append(msg("The commonest value of “{column}” is “{level}” ({share:percent}).", column=name, **commonest))
    return sentences(*parts)


def _figures(summaries: list[core.Summary], headers: dict[str, Text]) -> list[Cells]:
    return [
        Cells(header, [getattr(summary, name) for summary in summaries], "number" if name in _COUNTS else "fixed")
        for name, header in headers.items()
    ]


def _summary_tables(summaries: dict[str, core.Summary], alpha: float) -> list[TableBlock]:
    names, each = Cells(VARIABLE, list(summaries)), list(summaries.values())
    shape: dict[str, Text] = {
        "q1": "Q1",
        "q3": "Q3",
        "skewness": msg("Skewness"),
        "kurtosis": msg("Kurtosis"),
        "cv": msg("CV"),
        "outliers": msg("Outliers"),
    }
    precision: dict[str, Text] = {
        "missing": msg("Missing"),
        "variance": msg("Variance"),
        "standard_error": STANDARD_ERROR,
    }
    limits = interval_cells([s.ci and s.ci[0] for s in each], [s.ci and s.ci[1] for s in each], alpha)
    note = sentences(QUARTILES_NOTE, KURTOSIS_NOTE, _OUTLIERS_NOTE)
    return [
        TableBlock("summary", msg("Descriptive statistics"), [names, *_figures(each, _MAIN_FIGURES)]),
        TableBlock("shape", msg("Shape of the distributions"), [names, *_figures(each, shape)], note),
        TableBlock(
            "precision",
            msg("Variance, and the confidence interval of the mean"),
            [names, *_figures(each, precision), *limits],
        ),
    ]


def _group_table(group: str, by_group: dict[str, dict[str, core.Summary]], ungrouped: int) -> TableBlock:
    names = next(iter(by_group.values()))
    pairs = [(name, level) for name in names for level in by_group]
    cells = [
        Cells(VARIABLE, [name for name, _ in pairs]),
        Cells(group, [level for _, level in pairs]),
        *_figures([by_group[level][name] for name, level in pairs], _MAIN_FIGURES),
    ]
    note = msg("{count} {count:row has|rows have} no group, and count only in the overall figures.", count=ungrouped)
    return TableBlock(
        "by_group", msg("Descriptive statistics by {group}", group=group), cells, note if ungrouped else None
    )


def _outlier_table(inputs: Inputs, samples: dict[str, np.ndarray], outliers: dict[str, np.ndarray]) -> TableBlock:
    farthest = {}
    for name, places in outliers.items():
        distances = np.abs(samples[name][places] - np.nanmedian(samples[name]))
        farthest[name] = places[core.places_of_largest(distances, _MOST_OUTLIERS)]
    cells = [
        Cells(VARIABLE, [name for name, places in farthest.items() for _ in places]),
        Cells(msg("Row"), inputs.row_number(np.concatenate(list(farthest.values())))),
        Cells(msg("Value"), np.concatenate([samples[name][places] for name, places in farthest.items()]), "full"),
    ]
    is_cut = max(map(len, outliers.values())) > _MOST_OUTLIERS
    cut = msg("Each column's {count} farthest from the median are listed.", count=_MOST_OUTLIERS) if is_cut else None
    return TableBlock("outliers", msg("Outliers and their rows"), cells, sentences(_OUTLIERS_NOTE, cut))


def _distribution_chart(name: str, values: np.ndarray, group: str | None, groups: dict[str, np.ndarray]) -> Chart:
    filled = ~np.isnan(values)
    edges = core.bin_edges(values[filled])
    histogram = Histogram("values", edges, np.histogram(values[filled], edges)[0])
    parts = [values[members][filled[members]] for members in groups.values()] or [values[filled]]
    boxes = Boxes("values", [Box.of(part) if len(part) else None for part in parts])
    across = Axis(group, list(groups)) if group else Axis(categories=[name])
    panels = [Panel([histogram], Axis(name), Axis(COUNT, whole=True)), Panel([boxes], across, Axis(name))]
    height = 8.5 if len(groups) > 4 else None
    return Chart(f"distribution:{name}", msg("Distribution of {column}", column=name), panels, height_cm=height)


def _frequency_blocks(name: str, levels: Levels) -> list[Block]:
    counts = levels.counts()
    shares = counts / counts.sum()
    cells = [
        Cells(name, [*levels.names, msg("Total", "counts")]),
        Cells(COUNT, np.r_[counts, counts.sum()]),
        Cells(msg("Percent"), np.r_[shares, 1], "percent"),
        Cells(msg("Cumulative percent"), [*shares.cumsum().tolist(), ""], "percent"),
    ]
    shown = np.argsort(-counts, kind="stable")[:_MOST_BARS]
    across = Axis(name, [levels.names[index] for index in shown])
    panel = Panel([Bars("counts", counts[shown])], across, Axis(COUNT, whole=True), horizontal=True)
    note = msg("The {count} commonest values are shown.", count=_MOST_BARS) if len(levels) > _MOST_BARS else None
    title = msg("Frequencies of {column}", column=name)
    empty = len(levels.codes) - int(counts.sum())
    valid = msg("Percents leave out {count} empty {count:cell|cells}, like SPSS's valid percent.", count=empty)
    return [
        TableBlock(f"frequencies:{name}", title, cells, valid if empty else None),
        Chart.of(f"bars:{name}", title, panel, note),
    ]


METHOD = Method(
    id="describe",
    name=msg("Descriptive statistics"),
    summary=msg("A first look at the data: averages, spread, outliers and counts, for all rows or by group."),
    aliases=("summary", "frequency", "频数分析", "分类汇总", "变异系数", "偏度", "峰度", "箱线图"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["Exam score", "Study hours", "Commute"], "group": "Class"}, STUDENTS)],
)
