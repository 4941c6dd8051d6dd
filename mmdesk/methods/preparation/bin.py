from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from mmdesk.core import preparation as core
from mmdesk.core import statistics, tables
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, full_number, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.preparation.columns import MOST_PANELS, chart_by_column, columns_report, filled_numbers
from mmdesk.methods.preparation.samples import AIR
from mmdesk.methods.tables.cell_fields import Texts
from mmdesk.methods.tables.steps import COLUMN, ROWS, StepOptions
from mmdesk.report import Axis, Block, Cells, Panel, Report, TableBlock
from mmdesk.report.marks import Histogram, Rule
from mmdesk.tables import Column, Table, kinds

MAX_BINS = 1_000
_MOST_DRAWN_CUTS = 50
_METHODS = {
    "equal_width": msg("Equal-width binning"),
    "equal_frequency": msg("Equal-frequency binning"),
    "custom": msg("Binning at given cuts"),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Cuts(fields.Numbers):
    def parse(self, value: Any, table: Table) -> list[Any]:
        cuts = super().parse(value.replace("，", ",").split(",") if isinstance(value, str) else value, table)
        if any(low >= high for low, high in pairwise(cuts)):
            raise InputError(msg("Each cut must be above the one before it."))
        return cuts


def _finds_its_own_cuts(options: Mapping[str, Any]) -> bool:
    return (options.get("method") or ("custom" if options.get("cuts") else None)) != "custom"


class Options(StepOptions):
    columns: Annotated[list[str], fields.Columns(msg("Columns"), msg("Each is cut into its own bins."), role="measure")]
    method: Annotated[
        Literal["equal_width", "equal_frequency", "custom"] | None,
        fields.Choice(
            msg("Way of binning"),
            msg("Automatic uses the cuts if you give any, else equal widths."),
            {None: msg("Automatic"), **_METHODS},
        ),
    ] = None
    bins: Annotated[
        int,
        fields.Integer(
            msg("Number of bins"),
            msg("Fewer are made where many values are equal."),
            at_least=2,
            at_most=MAX_BINS,
            when=_finds_its_own_cuts,
        ),
    ] = 5
    cuts: Annotated[
        Sequence[float],
        Cuts(
            msg("Cut points"),
            msg("Such as 60, 80, 90. A value on a cut goes to the upper bin."),
            when=fields.When("method", None, "custom"),
        ),
    ] = ()
    names: Annotated[
        Sequence[str], Texts(msg("Names of the bins"), msg("From low to high. Without names they are numbered from 1."))
    ] = ()


@dataclass(frozen=True)
class Binning:
    values: np.ndarray
    cuts: np.ndarray
    codes: np.ndarray
    counts: np.ndarray

    def cells(self, names: Sequence[str]) -> Any:
        """Each row's bin. Names that are all numbers become numbers."""
        labels = kinds.read_values("", names).cells if names else pa.array(range(1, len(self.counts) + 1))
        if labels.null_count or pa.types.is_timestamp(labels.type):
            labels = pa.array(names)
        return tables.taken(labels, self.codes)

    def intervals(self) -> list[str]:
        ends = ["−∞", *map(full_number, self.cuts), "+∞"]
        return [f"{'[' if place else '('}{low}, {high})" for place, (low, high) in enumerate(pairwise(ends))]


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    method = options.method or ("custom" if options.cuts else "equal_width")
    if method == "custom" and not options.cuts:
        raise InputError(msg("Give the cut points (cuts), such as 60, 80, 90."), "cuts")
    if method != "custom" and options.cuts:
        raise InputError(msg("This way of binning finds its own cut points (cuts). Leave them empty."), "cuts")
    binnings = {name: _binning(inputs, name, method, options) for name in progress.each(options.columns)}
    if sparse := [name for name, each in binnings.items() if not each.counts.all()]:
        inputs.warn("empty_level", msg("Some bins of {columns} hold no value.", columns=listing(sparse)))

    made = {name: Column.of(name, each.cells(options.names)) for name, each in binnings.items()}
    name, first = next(iter(binnings.items()))
    reading = sentences(
        msg("{way} was used for {columns}.", way=_METHODS[method], columns=listing(options.columns)),
        _rule_sentence(name, first, method, options.bins),
        msg(
            "“{column}” is cut at {cuts} into {count} bins, which hold {counts} rows. "
            "A value on a cut goes to the upper bin.",
            column=name,
            cuts=listing(first.cuts.tolist()),
            count=len(first.counts),
            counts=listing(first.counts.tolist()),
        )
        if len(first.cuts)
        else None,
    )
    panels = [_histogram(name, each) for name, each in list(binnings.items())[:MOST_PANELS]]
    blocks: list[Block] = [
        _intervals_table(binnings, options.names),
        *chart_by_column("histograms", msg("Histogram with the cuts"), panels, len(binnings)),
    ]
    data = {
        "cuts": {name: each.cuts for name, each in binnings.items()},
        "counts": {name: each.counts for name, each in binnings.items()},
    }
    return columns_report(made, reading, data, blocks, inputs.say(msg("bin", "suffix")))


def _rule_sentence(name: str, binning: Binning, method: str, bins: int) -> Message | None:
    if method == "equal_frequency":
        return msg("The cuts are the quantiles at each 1/{bins} of the values.", bins=bins)
    if method == "custom":
        return None
    low, high = binning.values.min(), binning.values.max()
    return msg(
        "“{column}” runs from {low} to {high}, so a bin is {width} wide.",
        column=name,
        low=low,
        high=high,
        width=(high - low) / bins,
    )


def _binning(inputs: Inputs, name: str, method: str, options: Options) -> Binning:
    values, x = filled_numbers(inputs, name), inputs.numbers(name)
    cuts = np.array(options.cuts, dtype=float)
    if method != "custom":
        if values.min() == values.max():
            raise InputError(msg("“{column}” has only one value, so there is nothing to cut.", column=name), "columns")
        cuts = core.computed_cuts(values, options.bins, by_frequency=method == "equal_frequency")
        if len(cuts) + 1 < options.bins:
            text = msg(
                "“{column}” got {count} {count:bin|bins} instead of {asked}, since equal values must share one.",
                column=name,
                count=len(cuts) + 1,
                asked=options.bins,
            )
            inputs.warn("bins_merged", text)
    if options.names and len(options.names) != len(cuts) + 1:
        message = msg(
            "“{column}” has {bins} bins, but there are {count} names. Give one name for each bin.",
            column=name,
            bins=len(cuts) + 1,
            count=len(options.names),
        )
        raise Options.option("names").blame(message)
    codes = np.where(np.isnan(x), -1, np.searchsorted(cuts, x, side="right"))
    return Binning(values, cuts, codes, tables.code_counts(codes, len(cuts) + 1))


def _intervals_table(binnings: dict[str, Binning], names: Sequence[str]) -> TableBlock:
    each_bin = [(name, place) for name, each in binnings.items() for place in range(len(each.counts))]
    columns = [
        Cells(COLUMN, [name for name, _ in each_bin]),
        Cells(msg("Bin", "one bin"), [names[place] if names else str(place + 1) for _, place in each_bin]),
        Cells(msg("Interval", "bin"), [interval for each in binnings.values() for interval in each.intervals()]),
        Cells(ROWS, np.concatenate([each.counts for each in binnings.values()])),
        Cells(msg("Share"), np.concatenate([each.counts / each.counts.sum() for each in binnings.values()]), "percent"),
    ]
    return TableBlock("intervals", msg("Bins and their counts"), columns)


def _histogram(name: str, binning: Binning) -> Panel:
    edges = statistics.bin_edges(binning.values)
    drawn = binning.cuts[(binning.cuts >= edges[0]) & (binning.cuts <= edges[-1])]
    cuts = [
        Rule("cuts", "x", cut, label=msg("Cut points"), tone="strong")
        for cut in drawn
        if len(drawn) <= _MOST_DRAWN_CUTS
    ]
    return Panel(
        [Histogram("values", edges, np.histogram(binning.values, edges)[0]), *cuts], Axis(name), Axis(ROWS, whole=True)
    )


METHOD = Method(
    id="bin",
    name=msg("Bin", "method"),
    summary=msg("Cuts numbers into grades: at your own limits, into equal widths, or into equal counts."),
    aliases=("discretize", "离散化", "等宽", "等频", "分段", "分级"),
    options=Options,
    run=run,
    examples=[
        Example(
            {"columns": ["PM2.5"], "cuts": [45, 75], "names": [msg("Clean air"), msg("Fair air"), msg("Polluted air")]},
            AIR,
        )
    ],
)
