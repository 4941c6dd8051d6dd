from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Statistics and tests"),
    icon="mdi6.sigma",
    order=30,
    methods=(
        "describe",
        "correlation",
        "normality_test",
        "t_test",
        "anova",
        "rank_test",
        "independence_test",
        "distribution_fit",
    ),
)
