from __future__ import annotations

import numpy as np

from mmdesk.core import simulation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.formula import STANDARD, statements
from mmdesk.i18n import listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.formula_blocks import MOST_LINES, first_lines
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.linked_scope import warn_of_extrapolation
from mmdesk.methods.simulation.distributions import DISTRIBUTIONS, MEAN, STD
from mmdesk.methods.simulation.outcomes import INPUT, Simulated, family_chart
from mmdesk.methods.simulation.random_model import (
    INPUTS_DIALECT,
    MOST_CHARTED,
    Input,
    RandomModel,
    RandomOptions,
    read_model,
)
from mmdesk.report import Block, Cells, Chart, Formula, Reading, Report, TableBlock
from mmdesk.report.notation import statement_latex
from mmdesk.tables import Table

MOST_VALUES = 50_000_000
_OUTPUTS_SIDE_BY_SIDE = 4
_LARGEST = 1e150
OUTPUT = msg("Output", "simulation")


def run(inputs: Inputs, options: RandomOptions, progress: Progress) -> Report:
    boxes = Boxes.of(options, inputs.table)
    model = read_model(boxes)
    if (count := max(len(model.inputs), len(model.outputs))) * options.samples > MOST_VALUES:
        message = msg(
            "With {count} inputs or outputs, there can be at most {most} draws. Ask for fewer.",
            count=count,
            most=MOST_VALUES // count,
        )
        raise InputError(message, "samples")
    laws = [_law(each) for each in model.inputs]
    draws = core.draw(laws, options.samples, options.seed, *_copula(model), progress.part(0, 0.35))
    results = model.program(draws)
    _check_results(inputs, model, draws, results)
    warn_of_extrapolation(inputs, model.scope, draws[:, :5_000])
    is_independent = not any(model.correlations.values())
    effects = core.sensitivity(
        model.program, laws, draws, results, options.seed, is_independent, progress.part(0.4, 0.95)
    )
    names = [each.name for each in model.inputs]
    outcomes = [
        Simulated(output, _defined(values), options.threshold, names, effects, row)
        for row, (output, values) in enumerate(zip(model.outputs, results, strict=True))
    ]
    _warn(inputs, outcomes)

    detailed = [outcomes[place] for place in model.charted]
    blocks: list[Block] = [
        Reading(sentences(detailed[0].reading(), *(each.findings() for each in detailed[1:2]))),
        *_output_tables(outcomes, options, len(detailed)),
        _input_table(model, laws),
        _typeset(boxes),
        *boxes.links.blocks(),
        *_family_charts(outcomes),
        *(block for each in detailed for block in each.blocks(with_heading=len(detailed) > 1)),
    ]
    table = Table.of(dict(zip([*names, *(each.name for each in outcomes)], [*draws, *results], strict=True)))
    return Report({"outputs": {each.name: each.values() for each in outcomes}}, blocks, table=table)


def _defined(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)] if np.isnan(values).any() else values


def _law(drawn: Input) -> core.Law:
    law = core.law_of(drawn.kind, drawn.arguments, drawn.low, drawn.high)
    if law is None:
        raise drawn.span.refuse(msg("“{name}” never falls in this range. Widen it.", name=drawn.name))
    return law


def _copula(model: RandomModel) -> tuple[np.ndarray, np.ndarray]:
    """The inputs that are correlated, and the factor that correlates them."""
    if not model.correlations:
        return np.empty(0, dtype=int), np.empty((0, 0))
    linked, places = np.unique(list(model.correlations), return_inverse=True)
    matrix = np.eye(len(linked))
    matrix[tuple(places.T)] = matrix[tuple(places.T[::-1])] = list(model.correlations.values())
    if (factor := core.copula_factor(matrix)) is None:
        message = msg(
            "The correlations of {names} cannot all hold at once: their matrix is not positive semidefinite. "
            "A pair that is not listed counts as 0. Weaken them, or add the missing pairs.",
            names=listing(model.inputs[place].name for place in linked),
        )
        raise InputError(message, "correlations")
    return linked, factor


def _check_results(inputs: Inputs, model: RandomModel, draws: np.ndarray, results: np.ndarray) -> None:
    for drawn, values in zip(model.inputs, draws, strict=True):
        if not np.all(np.abs(values) < _LARGEST):
            raise drawn.span.refuse(msg("“{name}” takes values too large to use. Check the numbers.", name=drawn.name))
    results[(results > _LARGEST) | (results < -_LARGEST)] = np.nan
    counts = np.isnan(results).sum(axis=1)
    for output, count in zip(model.outputs, counts, strict=True):
        if count > 0.01 * results.shape[1]:
            problem = msg(
                "“{name}” is undefined in {share:percent} of the draws, as by the root or logarithm of a negative "
                "number. Truncate the input that causes it, as in “x ~ normal(5, 3) in 0..inf”.",
                name=output.name,
                share=count / results.shape[1],
            )
            raise output.definition.span.refuse(problem)
    if counts.any():
        gaps = [
            msg("{column} ({value})", column=output.name, value=count)
            for output, count in zip(model.outputs, counts, strict=True)
            if count
        ]
        inputs.warn("undefined_draws", msg("Some draws are undefined and left out: {counts}.", counts=listing(gaps)))


def _warn(inputs: Inputs, outcomes: list[Simulated]) -> None:
    if rare := [each.name for each in outcomes if each.is_rare]:
        text = msg(
            "For {names}, fewer than 10 draws fell on one side. Quote the interval of the probability, or draw more.",
            names=listing(rare),
        )
        inputs.warn("rare_event", text)
    if heavy := [each.name for each in outcomes if each.has_heavy_tail]:
        text = msg(
            "For {names}, 10 draws make over half of the variance, so the mean and the standard deviation are "
            "unreliable. Quote the median and the quantiles.",
            names=listing(heavy),
        )
        inputs.warn("heavy_tail", text)


def _output_tables(outcomes: list[Simulated], options: RandomOptions, detailed: int) -> list[Block]:
    names, summaries = Cells(OUTPUT, [each.name for each in outcomes]), [each.summary for each in outcomes]
    moments = [
        Cells(MEAN, [each.mean for each in summaries]),
        Cells(STD, [each.std for each in summaries]),
        Cells(msg("Std. error"), [each.standard_error for each in summaries]),
        Cells(msg("Minimum"), [each.min for each in summaries]),
        Cells(msg("Maximum"), [each.max for each in summaries]),
    ]
    note = sentences(
        msg("{count} draws, seed {seed}.", count=options.samples, seed=options.seed),
        msg("{count} of the outputs {count:is|are} charted. Choose others under “Outputs to chart”.", count=detailed)
        if detailed < len(outcomes)
        else None,
    )
    tables: list[Block] = [
        TableBlock("outputs", msg("Mean and spread of the outputs"), [names, *moments], note),
        _quantile_table(outcomes, names),
    ]
    if any(each.has_heavy_tail for each in outcomes):
        tables.reverse()
    if options.threshold is not None:
        tables.append(_exceedance_table(outcomes, names, options.threshold))
    return tables


def _quantile_table(outcomes: list[Simulated], names: Cells) -> TableBlock:
    levels = [msg("Median") if share == 0.5 else f"{100 * share:g}%" for share in outcomes[0].summary.quantiles]
    quantiles = np.array([list(each.summary.quantiles.values()) for each in outcomes])
    columns = [names, *map(Cells, levels, quantiles.T)]
    if len(outcomes) <= _OUTPUTS_SIDE_BY_SIDE:
        columns = [Cells(msg("Quantile"), levels), *map(Cells, names.values, quantiles)]
    return TableBlock("quantiles", msg("Quantiles of the outputs"), columns)


def _family_charts(outcomes: list[Simulated]) -> list[Chart]:
    families: dict[str, list[Simulated]] = {}
    for each in outcomes:
        families.setdefault(each.output.definition.name.name, []).append(each)
    return [family_chart(name, members) for name, members in families.items() if len(members) > 1][:MOST_CHARTED]


def _exceedance_table(outcomes: list[Simulated], names: Cells, threshold: float) -> TableBlock:
    counts = [(each.exceeding or 0, len(each.draws)) for each in outcomes]
    low, high = np.array([core.wilson_interval(*count) for count in counts]).T
    above = np.array([hits / n for hits, n in counts])
    cells = [
        names,
        Cells(msg("P(> {threshold:full})", threshold=threshold), above),
        Cells(msg("Lower {level:percent}", level=0.95), low),
        Cells(msg("Upper {level:percent}", level=0.95), high),
        Cells(msg("P(≤ {threshold:full})", threshold=threshold), 1 - above),
    ]
    return TableBlock("exceedance", msg("The chance of passing the threshold"), cells, msg("Wilson intervals."))


def _input_table(model: RandomModel, laws: list[core.Law]) -> TableBlock:
    low, high = np.array([law.quantile(np.array([0.05, 0.95])) for law in laws]).T
    kinds = [DISTRIBUTIONS[each.kind].name for each in model.inputs]
    kinds = [
        msg("{kind}, truncated", kind=kind) if np.isfinite([each.low, each.high]).any() else kind
        for kind, each in zip(kinds, model.inputs, strict=True)
    ]
    cells = [
        Cells(INPUT, [each.name for each in model.inputs]),
        Cells(msg("Distribution"), kinds),
        Cells(MEAN, [law.mean for law in laws]),
        Cells(STD, [law.std for law in laws]),
        Cells("5%", low),
        Cells("95%", high),
    ]
    note = msg("Check that each input lies between the last two values nine times in ten.")
    return TableBlock("inputs", msg("Uncertain inputs"), cells, note)


def _typeset(boxes: Boxes) -> Formula:
    lines = []
    for box in ("inputs", "outputs", "parameters"):
        dialect = INPUTS_DIALECT if box == "inputs" else STANDARD
        lines += [statement_latex(line) for line in statements(boxes.source(box), dialect)[: MOST_LINES + 1]]
    note = None
    if pairs := [line.span.text for line in statements(boxes.source("correlations"))]:
        note = msg("Rank correlations, through a Gaussian copula: {pairs}.", pairs=listing(pairs))
    return first_lines("model", msg("The model"), lines, note=note)


METHOD = Method(
    id="monte_carlo",
    name=msg("Monte Carlo simulation"),
    summary=msg("Draws uncertain inputs many times, to find the range and risk of a result and what drives it."),
    aliases=(
        *("蒙特卡罗", "随机模拟", "不确定性量化", "风险分析", "误差传播", "敏感性分析"),
        *("Sobol", "龙卷风图", "tornado", "三角分布", "对数正态"),
    ),
    options=RandomOptions,
    run=run,
    examples=[
        Example(
            {
                "inputs": msg(
                    "sales ~ normal(1200, 200) in 0..inf\nprice ~ triangular(18, 22, 25)\n"
                    "cost ~ uniform(11, 14)\nrent ~ lognormal_mean(8000, 900)"
                ),
                "outputs": msg("profit = sales*(price - cost) - rent"),
                "threshold": 0,
            },
            title=msg("The risk of a loss"),
        ),
        Example(
            {"inputs": "x ~ uniform(-1, 1)\ny ~ uniform(-1, 1)", "outputs": "H = x^2 + y^2 <= 1\nA = 4H"},
            title=msg("The area of a circle"),
        ),
        Example(
            {
                "parameters": "m = [8, 12, 6]",
                "inputs": "d[i] ~ pert(0.7m[i], m[i], 1.8m[i]) for i = 1..3",
                "outputs": "T = max(d[1] + d[3], d[2]) + 2",
                "correlations": "d[1], d[2] = 0.5",
                "threshold": 20,
                "samples": 20_000,
            },
            title=msg("A schedule with correlated delays"),
        ),
    ],
    table="optional",
)
