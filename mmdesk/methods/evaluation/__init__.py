from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Evaluation and decision"),
    icon="mdi6.podium",
    order=40,
    methods=(
        "ahp",
        "topsis",
        "entropy_weight",
        "critic_weight",
        "grey_relation",
        "fuzzy_evaluation",
        "dea",
        "rank_sum_ratio",
        "delphi",
    ),
)
