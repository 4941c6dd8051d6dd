from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.optimization import model_examples
from mmdesk.methods.optimization.convergence import BEST_SO_FAR, objective_axis
from mmdesk.methods.optimization.model_report import optima_table
from mmdesk.methods.optimization.search_report import Setting, search_report, settings_of
from mmdesk.methods.optimization.searches import GENERATION, GENERATIONS, POPULATION, SearchOptions, search_stages
from mmdesk.methods.optimization.study import Study, optima_values
from mmdesk.report import Axis, Block, Chart, Panel, Report
from mmdesk.report.marks import Line

CLASSIC = fields.When("variant", "classic")
CROSSOVER, MUTATION, MUTATION_RATE = msg("Crossover"), msg("Mutation"), msg("Mutation rate per gene")
CROSSOVERS = {
    None: msg("Automatic"),
    "single_point": msg("Single-point"),
    "two_point": msg("Two-point"),
    "uniform": msg("Uniform", "crossover"),
    "arithmetic": msg("Arithmetic", "crossover"),
    "sbx": msg("Simulated binary (SBX)"),
}
MUTATIONS = {"polynomial": msg("Polynomial", "mutation"), "gaussian": msg("Gaussian", "mutation")}
_LARGEST_NICHED_POPULATION = 2_000


def _mutates_numbers(options: Mapping[str, Any]) -> bool:
    return CLASSIC(options) and options.get("encoding") != "binary"


class Options(SearchOptions):
    variant: Annotated[
        Literal["adaptive", "classic"],
        fields.Choice(
            msg("Variant", "of an algorithm"),
            msg("The adaptive one finds better answers. The classic one runs exactly the operators that you choose."),
            {"adaptive": msg("Adaptive"), "classic": msg("Classic", "algorithm")},
        ),
    ] = "adaptive"
    population: Annotated[int, POPULATION] = 100
    generations: Annotated[int, GENERATIONS] = 300
    optima: Annotated[
        int,
        fields.Integer(
            msg("Distinct optima to find"),
            msg("Above 1, niching keeps several peaks alive."),
            at_least=1,
            at_most=50,
            when=fields.When("variant", "adaptive"),
        ),
    ] = 1
    encoding: Annotated[
        Literal["real", "binary"],
        fields.Choice(
            msg("Encoding", "genes"),
            msg("One number for each variable, or a string of bits."),
            {"real": msg("Real-integer"), "binary": msg("Binary (Gray code)")},
            when=CLASSIC,
        ),
    ] = "real"
    selection: Annotated[
        Literal["tournament", "roulette"],
        fields.Choice(
            msg("Selection", "parents"),
            msg("How the parents are drawn."),
            {"tournament": msg("Tournament of two"), "roulette": msg("Roulette wheel")},
            when=CLASSIC,
        ),
    ] = "tournament"
    crossover: Annotated[
        str | None,
        fields.Choice(CROSSOVER, msg("Automatic is SBX for numbers and two-point for bits."), CROSSOVERS, when=CLASSIC),
    ] = None
    crossover_rate: Annotated[
        float,
        fields.Number(
            msg("Crossover rate"), msg("The chance that two parents are crossed."), at_least=0, at_most=1, when=CLASSIC
        ),
    ] = 0.9
    mutation: Annotated[
        Literal["polynomial", "gaussian"],
        fields.Choice(MUTATION, msg("For real-integer encoding. Bits are flipped."), MUTATIONS, when=_mutates_numbers),
    ] = "polynomial"
    mutation_rate: Annotated[
        float | None,
        fields.Number(
            MUTATION_RATE, msg("Automatic is 1 over the number of genes."), at_least=0, at_most=1, when=CLASSIC
        ),
    ] = None
    elite: Annotated[
        int,
        fields.Integer(msg("Elite members"), msg("This many of the best pass on unchanged."), at_least=0, when=CLASSIC),
    ] = 2
    constraint_handling: Annotated[
        Literal["feasibility_first", "penalty"],
        fields.Choice(
            msg("Constraint handling"),
            msg("Either way, the answer is the best feasible point seen."),
            {"feasibility_first": msg("Feasibility first"), "penalty": msg("Penalty function")},
            advanced=True,
        ),
    ] = "feasibility_first"
    penalty_factor: Annotated[
        float,
        fields.Number(
            msg("Penalty factor"),
            msg("The objective is worsened by this times the violation."),
            above=0,
            at_most=1e100,
            advanced=True,
            when=fields.When("constraint_handling", "penalty"),
        ),
    ] = 1e6


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    penalty = options.penalty_factor if options.constraint_handling == "penalty" else None
    classic = _classic(options, penalty) if options.variant == "classic" else None
    if options.optima > 1 and options.population > _LARGEST_NICHED_POPULATION:
        message = msg("For several optima the population can be at most {limit}.", limit=_LARGEST_NICHED_POPULATION)
        raise InputError(message, "population")
    algorithm = classic or core.AdaptiveGenetic(options.population, options.generations, penalty, options.optima > 1)
    study = search_stages(inputs, options, progress, algorithm, GENERATION, options.optima)
    problem, found = study.last.problem, study.last.detail

    if 0 < len(found.optima) < options.optima:
        text = msg(
            "{wanted} optima were asked for, and {count} were found.", wanted=options.optima, count=len(found.optima)
        )
        inputs.warn("fewer_optima", text)
    settings = settings_of(options, "variant", "population", "generations")
    settings += _classic_settings(options, classic, problem) if classic else settings_of(options, "optima")
    settings += settings_of(options, "constraint_handling")
    if penalty is not None:
        settings += settings_of(options, "penalty_factor")
    blocks = _population_charts(study)
    if options.optima > 1 and len(found.optima):
        blocks.insert(0, optima_table(problem, found.optima))
    description = _classic_in_words(classic) if classic else _adaptive_in_words(options.optima > 1)
    if problem.model.constraints:
        description = sentences(description, _ranking_in_words(penalty))
    values = {"optima": optima_values(problem, found.optima)}
    return search_report(inputs, options, study, GENERATION, settings, description, blocks, values)


def _classic(options: Options, penalty: float | None) -> core.ClassicGenetic:
    is_binary = options.encoding == "binary"
    if is_binary and options.crossover in ("sbx", "arithmetic"):
        message = msg(
            "The crossover {name} works on numbers, not on binary encoding. Choose single-point, two-point or uniform.",
            name=options.crossover,
        )
        raise InputError(message, "crossover")
    if options.elite >= options.population:
        raise InputError(
            msg("The elite must be smaller than the population of {size}.", size=options.population), "elite"
        )
    if options.optima > 1:
        raise InputError(msg("Only the adaptive variant finds several optima. Choose it, or ask for 1."), "optima")
    return core.ClassicGenetic(
        size=options.population,
        steps=options.generations,
        penalty_factor=penalty,
        is_binary=is_binary,
        selection=options.selection,
        crossover=options.crossover or ("two_point" if is_binary else "sbx"),
        crossover_rate=options.crossover_rate,
        mutation=options.mutation,
        mutation_rate=options.mutation_rate,
        elite=options.elite,
    )


def _classic_settings(options: Options, classic: core.ClassicGenetic, problem: core.Problem) -> list[Setting]:
    genes = classic.gene_count(core.Space(problem))
    return [
        *settings_of(options, "encoding"),
        (msg("Genes"), str(genes)),
        *settings_of(options, "selection"),
        (CROSSOVER, CROSSOVERS[classic.crossover]),
        *settings_of(options, "crossover_rate"),
        (MUTATION, msg("Bit flip") if classic.is_binary else MUTATIONS[classic.mutation]),
        *([(MUTATION_RATE, f"1/{genes}")] if options.mutation_rate is None else settings_of(options, "mutation_rate")),
        *settings_of(options, "elite"),
    ]


def _classic_in_words(classic: core.ClassicGenetic) -> Message:
    mutation = msg("A real variable has 20 bits of Gray code, and an integer the fewest that suffice.")
    if not classic.is_binary and classic.mutation == "polynomial":
        mutation = msg("Polynomial mutation has distribution index 20.")
    elif not classic.is_binary:
        mutation = msg("Gaussian mutation has a standard deviation of 10% of the range.")
    return sentences(
        msg("In each generation the elite is kept, and the rest is replaced by selection, crossover and mutation."),
        msg("A member's roulette weight is its distance from the worst objective, plus 1% of the spread.")
        if classic.selection == "roulette"
        else None,
        msg("SBX has distribution index 15, and acts on each gene with probability 0.5.")
        if classic.crossover == "sbx"
        else None,
        mutation,
    )


def _adaptive_in_words(keeps_niches: bool) -> Message:
    if keeps_niches:
        selection = msg(
            "For niching, each member is a first parent once and its own leader, its mates come from its 6 nearest "
            "members, and a child replaces the member nearest to it if it is better."
        )
    else:
        selection = msg(
            "Parents win tournaments of two, leaders are drawn from the best 20%, and the best distinct members "
            "of parents and children together survive."
        )
    return sentences(
        msg(
            "Real-coded and elitist, with two operators. (1) Uniform crossover of two parents, then mutation of one "
            "gene: with probability 0.25 it is drawn anew, and otherwise it takes a normal step whose standard "
            "deviation is its range times 10^u, with u uniform on [-3, 0]. (2) Differential crossover: child = parent "
            "+ F(leader - parent) + F(a - b), with a and b random members and F uniform on [0.5, 1]; a gene that "
            "passes a bound goes halfway from the parent to it."
        ),
        msg(
            "The operators share the children in proportion to their children's survival rates, smoothed with weight "
            "0.9 on the past, and the first operator's share is kept between 50% and 80%."
        ),
        selection,
    )


def _ranking_in_words(penalty: float | None) -> Message:
    if penalty is None:
        return msg("Points are compared by violation first, and then by objective.")
    return msg("Points are ranked by the objective worsened by {factor:full} times the violation.", factor=penalty)


def _population_charts(study: Study[core.Search]) -> list[Block]:
    problem, best_run = study.last.problem, study.last.detail.best_run
    best, mean = problem.signs[0] * np.array([best_run.history, best_run.means])
    if np.isnan(best).all():
        return []
    steps = np.arange(len(best))
    lines = [
        Line("best_run", steps, best, markers=False, label=BEST_SO_FAR),
        Line("mean", steps, mean, markers=False, label=msg("Mean of the feasible members")),
    ]
    panel = Panel(lines, Axis(GENERATION, whole=True), objective_axis(problem, np.concatenate([best, mean])))
    return [Chart.of("population", msg("The best and the mean of the population, in the best run"), panel)]


METHOD = Method(
    id="genetic_algorithm",
    name=msg("Genetic algorithm"),
    summary=msg("Searches a rugged, discontinuous or mixed-integer model for its best point, within bounds."),
    aliases=(
        *("GA", "evolutionary", "niching", "改进遗传算法", "自适应遗传算法", "二进制编码", "实整数编码 (RI)"),
        *("轮盘赌", "锦标赛", "精英保留", "小生境", "多峰", "动态优化"),
    ),
    options=Options,
    run=run,
    examples=[
        model_examples.RIPPLES,
        model_examples.VESSEL,
        model_examples.FOUR_VALLEYS,
        model_examples.MOVING_PEAKS,
        model_examples.TEXTBOOK_BITS,
    ],
    table="optional",
)
