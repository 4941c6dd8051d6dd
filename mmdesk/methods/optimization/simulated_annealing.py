from typing import Annotated

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.optimization import model_examples
from mmdesk.methods.optimization.search_report import search_report, settings_of
from mmdesk.methods.optimization.searches import ITERATION, ITERATIONS, SearchOptions, search_stages
from mmdesk.report import Axis, Block, Chart, Formula, Panel, Report
from mmdesk.report.marks import Line

FIRST_TEMPERATURE = msg("Initial temperature")


class Options(SearchOptions):
    chains: Annotated[
        int,
        fields.Integer(msg("Chains"), msg("This many points are annealed side by side."), at_least=1, at_most=10_000),
    ] = 30
    iterations: Annotated[int, ITERATIONS] = 1_000
    initial_temperature: Annotated[
        float | None,
        fields.Number(
            FIRST_TEMPERATURE,
            msg("Automatic follows the scale of the objective."),
            above=0,
            at_most=1e200,
            advanced=True,
        ),
    ] = None
    final_ratio: Annotated[
        float,
        fields.Number(
            msg("Last temperature over first"), msg("Smaller cools further."), at_least=1e-100, below=1, advanced=True
        ),
    ] = 1e-5


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    annealing = core.Annealing(options.chains, options.iterations, options.initial_temperature, options.final_ratio)
    study = search_stages(inputs, options, progress, annealing, ITERATION)
    temperatures, acceptance = np.array(study.last.detail.best_run.figures).T
    steps, across = np.arange(1, len(temperatures) + 1), Axis(ITERATION, whole=True)
    panels = [
        Panel([Line("cooling", steps, temperatures, markers=False)], across, Axis(msg("Temperature"), log=True)),
        Panel([Line("cooling", steps, acceptance, markers=False)], across, Axis(msg("Acceptance rate"), percent=True)),
    ]
    settings = [
        *settings_of(options, "chains", "iterations"),
        (FIRST_TEMPERATURE, Message("{value}", {"value": temperatures[0]})),
        *settings_of(options, "final_ratio"),
        (msg("Cooling factor"), f"{annealing.cooling_factor:.6g}"),
    ]
    blocks: list[Block] = [
        Chart("cooling", msg("Temperature and acceptance rate, in the best run"), panels),
        Formula(
            "metropolis",
            msg("The Metropolis rule and the cooling schedule"),
            [r"P = \min\left(1,\ \exp\left(-\frac{\Delta f}{T_k}\right)\right),\quad T_{k+1} = \alpha\,T_k"],
        ),
    ]
    description = sentences(
        msg(
            "A move changes one variable, or half of the time two, by a normal step whose standard deviation is the "
            "range times 10^u, with u uniform on [-2.5, 0]. It is taken if the violation falls, and at equal "
            "violation by the Metropolis rule. Every 50 iterations the worst quarter of the chains restart from the "
            "best quarter."
        ),
        msg("The initial temperature is the median difference in objective between 200 successive random points.")
        if options.initial_temperature is None
        else None,
    )
    return search_report(inputs, options, study, ITERATION, settings, description, blocks)


METHOD = Method(
    id="simulated_annealing",
    name=msg("Simulated annealing"),
    summary=msg("Escapes local optima by sometimes taking a worse step, less often as it cools. Needs bounds."),
    aliases=("SA", "Metropolis", "退火算法"),
    options=Options,
    run=run,
    examples=[model_examples.RIPPLES, model_examples.VESSEL],
    table="optional",
)
