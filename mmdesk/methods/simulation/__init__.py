from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Simulation"),
    icon="mdi6.dice-multiple-outline",
    order=110,
    methods=("monte_carlo", "differential_equations"),
)
