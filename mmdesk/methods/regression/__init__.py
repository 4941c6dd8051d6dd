from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Regression and fitting"),
    icon="mdi6.chart-scatter-plot",
    order=60,
    methods=(
        "linear_regression",
        "curve_fit",
        "logistic_regression",
        "count_regression",
        "ridge_regression",
        "lasso_regression",
        "local_regression",
        "path_analysis",
    ),
)
