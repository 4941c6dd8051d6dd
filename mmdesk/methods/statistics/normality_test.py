from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.statistics import checks
from mmdesk.methods.statistics.plots import DENSITY, density_histogram, qq_panel
from mmdesk.methods.statistics.samples import STORMS
from mmdesk.methods.statistics.significance import KURTOSIS_NOTE, VARIABLE, normality_statistic_name, p_cells
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Remark, Report, TableBlock
from mmdesk.report.marks import Line

MOST_GROUPS = 100
_MOST_CHARTS = 30
_MOST_SENTENCES = 3


class Options(BaseOptions):
    columns: Annotated[
        list[str], fields.Columns(msg("Columns"), msg("Each is tested by itself, on its filled cells."), role="measure")
    ]
    group: Annotated[
        str | None,
        fields.Column(
            msg("Group by"),
            msg("Also tests each group, as is needed before a t test or an analysis of variance."),
            kinds=fields.ANY_KIND,
        ),
    ] = None
    log: Annotated[
        bool, fields.Flag(msg("Test the logarithms"), msg("Tests ln x, to see whether the data is lognormal."))
    ] = False
    alpha: Annotated[float, fields.ALPHA] = 0.05


@dataclass(frozen=True)
class Tested:
    """A column, or one group of it."""

    column: str
    level: str | None
    values: np.ndarray
    result: core.Normality
    is_log: bool

    @property
    def variable(self) -> str:
        return f"ln({self.column})" if self.is_log else self.column

    @property
    def name(self) -> str:
        return self.variable if self.level is None else f"{self.variable} [{self.level}]"

    @property
    def only_logs_pass(self) -> bool:
        return bool(not self.is_log and self.result.normal is False and self.result.lognormal)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    def tested(column: str, level: str | None, values: np.ndarray) -> Tested:
        values = values[~np.isnan(values)]
        result = core.assess_normality(values, options.alpha, of_logs=options.log)
        return Tested(column, level, np.log(values) if options.log else values, result, options.log)

    columns = {name: _read_column(inputs, name, options) for name in options.columns}
    levels = checks.read_groups(inputs, options.group, MOST_GROUPS) if options.group else None
    wholes, parts = [], []
    for name in progress.each(options.columns):
        wholes.append(tested(name, None, columns[name]))
        if levels is not None:
            groups = zip(levels.names, checks.split_by_level(columns[name], levels), strict=True)
            parts += [tested(name, level, values) for level, values in groups]
    _warn(inputs, wholes + parts)

    by_group: dict[str | None, dict[str, core.Normality]] = {}
    for part in parts:
        by_group.setdefault(part.level, {})[part.column] = part.result
    rows = inputs.all_rows()
    logged = [whole.column for whole in wholes if options.log or whole.result.lognormal is not None]
    return Report(
        data={"results": {whole.column: whole.result for whole in wholes}, "by_group": by_group or None},
        blocks=[Reading(_reading(wholes, parts)), *_tables(wholes + parts, options), *_charts(wholes + parts)],
        columns=[rows.column(f"ln({name})", np.log(columns[name])) for name in logged],
    )


def _read_column(inputs: Inputs, name: str, options: Options) -> np.ndarray:
    checks.refuse_constant(name, checks.filled_numbers(inputs, name, 3, "columns"), "columns")
    values = inputs.numbers(name)
    if options.log and np.any(values <= 0):
        row = int(np.argmax(values <= 0))
        message = msg(
            "“{column}” has {value:full} in row {row}, and only numbers above 0 have a logarithm. "
            "Correct that cell, or test the values themselves.",
            column=name,
            value=values[row],
            row=inputs.row_number(row),
        )
        raise InputError(message, "log")
    return values


def _warn(inputs: Inputs, each: list[Tested]) -> None:
    if small := [tested.name for tested in each if tested.result.n < 20]:
        text = msg("With under 20 values the tests seldom notice a departure: {samples}.", samples=listing(small))
        inputs.warn("small_sample", text)
    if large := [tested.name for tested in each if tested.result.n > 1_000]:
        text = msg(
            "With over 1,000 values even a trivial departure is significant, so judge by the Q-Q plot: {samples}.",
            samples=listing(large),
        )
        inputs.warn("large_sample", text)


def _reading(wholes: list[Tested], parts: list[Tested]) -> Message:
    said: list[Message | None] = [part for whole in wholes[:_MOST_SENTENCES] for part in _verdict(whole)]
    for rest in (wholes[_MOST_SENTENCES:], parts):
        if passed := [tested.name for tested in rest if tested.result.normal]:
            said.append(msg("Consistent with a normal distribution: {samples}.", samples=listing(passed)))
        if failed := [_with_departure(tested) for tested in rest if tested.result.normal is False]:
            said.append(msg("Significantly different from normal: {samples}.", samples=listing(failed)))
        if by_logs := [tested.name for tested in rest if tested.only_logs_pass]:
            said.append(
                msg("Of these, the logarithms are consistent with normality in {samples}.", samples=listing(by_logs))
            )
        if untested := [tested.name for tested in rest if tested.result.normal is None]:
            said.append(
                msg("Not tested, for having under 3 values or no variation: {samples}.", samples=listing(untested))
            )
    deciding = parts or wholes
    if any(tested.result.normal is False for tested in deciding):
        said.append(msg("For data that is not normal, use the nonparametric tests and Spearman's correlation."))
    elif all(tested.result.normal for tested in deciding):
        said.append(msg("Nothing here speaks against t tests, the analysis of variance or Pearson's correlation."))
    return sentences(*said)


def _verdict(tested: Tested) -> list[Message | None]:
    result, test = tested.result, tested.result.deciding_test
    if test is None:
        return []
    figures = msg(
        "{test} = {statistic}, n = {n}, p {p:p}",
        test=normality_statistic_name(result.n),
        statistic=test.statistic,
        n=result.n,
        p=test.p_value,
    )
    if result.normal:
        return [
            msg("“{name}” is consistent with a normal distribution ({figures}).", name=tested.name, figures=figures)
        ]
    return [
        msg("For “{name}”, the hypothesis of normality is rejected ({figures}).", name=tested.name, figures=figures),
        msg(
            "Its shape: {shape} (skewness {skewness}, excess kurtosis {kurtosis}).",
            shape=_shape(result),
            skewness=result.skewness,
            kurtosis=result.kurtosis,
        ),
        msg("Its logarithms are consistent with normality, so work with ln x.") if tested.only_logs_pass else None,
    ]


def _with_departure(tested: Tested) -> Message:
    return msg("{column} ({value})", column=tested.name, value=_shape(tested.result))


def _shape(result: core.Normality) -> Message:
    skewness, kurtosis = result.skewness or 0, result.kurtosis or 0
    if abs(skewness) > 0.5:
        return msg("skewed to the right") if skewness > 0 else msg("skewed to the left")
    if abs(kurtosis) > 0.5:
        return msg("heavy tails") if kurtosis > 0 else msg("flat, or several peaks")
    return msg("a departure that only the Q-Q plot shows")


def _test_cells(header: str, short_name: str, tests: list[core.HypothesisTest | None]) -> list[Cells]:
    return [
        Cells(header, [test and test.statistic for test in tests]),
        p_cells([test and test.p_value for test in tests], f"p ({short_name})"),
    ]


def _tables(each: list[Tested], options: Options) -> list[TableBlock]:
    each = sorted(each, key=lambda tested: options.columns.index(tested.column))
    results = [tested.result for tested in each]
    names = [Cells(VARIABLE, [tested.variable for tested in each])]
    if options.group:
        names.append(Cells(options.group, [tested.level or msg("All rows") for tested in each]))
    verdicts = {True: msg("Not rejected"), False: msg("Rejected"), None: None}
    main = [
        Cells("n", [result.n for result in results]),
        *_test_cells("D (K-S)", "K-S", [result.kolmogorov_smirnov for result in results]),
        *_test_cells("W (S-W)", "S-W", [result.shapiro_wilk for result in results]),
        Cells(msg("Normality"), [verdicts[result.normal] for result in results]),
    ]
    shape = [
        Cells(msg("Mean"), [result.mean for result in results]),
        Cells(msg("Std. deviation"), [result.std for result in results]),
        Cells(msg("Skewness"), [result.skewness for result in results]),
        Cells(msg("Kurtosis"), [result.kurtosis for result in results]),
    ]
    if not options.log:
        shape.append(Cells(msg("Normality of ln x"), [verdicts[result.lognormal] for result in results]))
    others = [
        *_test_cells("Anderson-Darling A²", "A-D", [result.anderson_darling for result in results]),
        *_test_cells("Jarque-Bera", "J-B", [result.jarque_bera for result in results]),
    ]
    note = msg(
        "The verdict is by Shapiro-Wilk (S-W) up to 5,000 values, and by Anderson-Darling above. "
        "Kolmogorov-Smirnov (K-S) has the Lilliefors correction, as in SPSS, which prints any p above 0.2 as .200."
    )
    return [
        TableBlock("tests", msg("Tests of normality"), [*names, *main], note),
        TableBlock("other_tests", msg("Other tests of normality"), [*names, *others]),
        TableBlock("shape", msg("Shape of the distributions"), [*names, *shape], KURTOSIS_NOTE),
    ]


def _charts(each: list[Tested]) -> list[Block]:
    drawn: list[tuple[str, np.ndarray]] = []
    for tested in each:
        if tested.result.normal is not None:
            drawn.append((tested.name, tested.values))
        if tested.only_logs_pass:
            drawn.append((replace(tested, is_log=True).name, np.log(tested.values)))
    blocks: list[Block] = [_chart(name, values) for name, values in list(dict(drawn).items())[:_MOST_CHARTS]]
    if len(drawn) > _MOST_CHARTS:
        blocks.append(Remark("more_charts", msg("Only the first {count} charts are drawn.", count=_MOST_CHARTS)))
    return blocks


def _chart(name: str, values: np.ndarray) -> Chart:
    histogram = density_histogram(values)
    grid = np.linspace(histogram.edges[0], histogram.edges[-1], 200)
    curves = [
        Line("kernel", grid, core.kernel_density(values, grid), dashed=False, label=msg("Kernel density")),
        Line("normal", grid, core.normal_density(values, grid), label=msg("Normal curve")),
    ]
    panels = [qq_panel(values, name), Panel([histogram, *curves], Axis(name), Axis(DENSITY))]
    note = msg("Normal data stays near the line and mostly within the 95% band.")
    return Chart(f"normality:{name}", msg("Q-Q plot and histogram of {column}", column=name), panels, note=note)


METHOD = Method(
    id="normality_test",
    name=msg("Normality test"),
    summary=msg("Checks whether data, or its logarithm, may be treated as normal, which decides what tests to use."),
    aliases=(
        *("Shapiro-Wilk", "Kolmogorov-Smirnov", "Lilliefors", "Q-Q", "KDE"),
        *("S-W检验", "K-S检验", "QQ图", "核密度", "对数正态检验"),
    ),
    options=Options,
    run=run,
    examples=[Example({"columns": ["Storm rainfall", "Air temperature"]}, STORMS)],
)
