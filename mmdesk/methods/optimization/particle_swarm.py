from typing import Annotated

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import msg
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.optimization import model_examples
from mmdesk.methods.optimization.search_report import search_report, settings_of
from mmdesk.methods.optimization.searches import ITERATION, ITERATIONS, POPULATION, SearchOptions, search_stages
from mmdesk.report import Formula, Report

_INERTIA_HELP = msg("The share of its velocity that a particle keeps. It falls evenly from the first to the last.")


class Options(SearchOptions):
    population: Annotated[int, POPULATION] = 100
    iterations: Annotated[int, ITERATIONS] = 500
    inertia_start: Annotated[
        float, fields.Number(msg("First inertia weight"), _INERTIA_HELP, at_least=0, at_most=2, advanced=True)
    ] = 0.9
    inertia_end: Annotated[
        float, fields.Number(msg("Last inertia weight"), _INERTIA_HELP, at_least=0, at_most=2, advanced=True)
    ] = 0.4
    cognitive: Annotated[
        float,
        fields.Number(
            msg("Cognitive factor c₁"),
            msg("The pull toward a particle's own best point."),
            at_least=0,
            at_most=10,
            advanced=True,
        ),
    ] = 1.5
    social: Annotated[
        float,
        fields.Number(
            msg("Social factor c₂"),
            msg("The pull toward its leader's best point."),
            at_least=0,
            at_most=10,
            advanced=True,
        ),
    ] = 1.5


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    names = ("population", "iterations", "inertia_start", "inertia_end", "cognitive", "social")
    swarm = core.Swarm(*(getattr(options, name) for name in names))
    study = search_stages(inputs, options, progress, swarm, ITERATION)
    update = Formula(
        "update",
        msg("How a particle moves"),
        [r"v \leftarrow w\,v + c_1 r_1 \left(p - x\right) + c_2 r_2 \left(g - x\right),\quad x \leftarrow x + v"],
        note=msg("p is the particle's own best point and g its leader's; r₁ and r₂ are uniform on [0, 1]."),
    )
    description = msg(
        "Velocities start at 0 and are limited to half the range; a particle that hits a bound stops on it. "
        "The leader is the best of a particle and its two ring neighbors in the first half of the run, and then the "
        "best of the swarm. In each iteration a random 10% of the particles jump to their leader, with one "
        "coordinate drawn anew. Points are compared by violation first, and then by objective."
    )
    return search_report(inputs, options, study, ITERATION, settings_of(options, *names), description, [update])


METHOD = Method(
    id="particle_swarm",
    name=msg("Particle swarm optimization"),
    summary=msg("A swarm of points flies toward the best places seen. Suits continuous variables within bounds."),
    aliases=("PSO", "粒子群优化", "群智能"),
    options=Options,
    run=run,
    examples=[model_examples.RIPPLES, model_examples.DEPOT],
    table="optional",
)
