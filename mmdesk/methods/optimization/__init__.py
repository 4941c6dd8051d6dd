from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Optimization"),
    icon="mdi6.target",
    order=100,
    methods=(
        "linear_program",
        "nonlinear_program",
        "genetic_algorithm",
        "particle_swarm",
        "simulated_annealing",
        "multi_objective",
        "traveling_salesman",
        "assignment",
        "shortest_path",
        "dynamic_program",
        "desert_crossing",
    ),
)
