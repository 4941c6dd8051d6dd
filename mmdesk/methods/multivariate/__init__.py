from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Multivariate analysis"),
    icon="mdi6.axis-arrow",
    order=70,
    methods=("pca", "factor_analysis", "canonical_correlation", "svd"),
)
