from mmdesk.i18n import msg
from mmdesk.methods import Family

FAMILY = Family(
    msg("Machine learning"),
    icon="mdi6.brain",
    order=80,
    methods=(
        "compare_models",
        "knn",
        "decision_tree",
        "model_tree",
        "naive_bayes",
        "svm",
        "adaboost",
        "random_forest",
        "xgboost",
        "neural_network",
        "roc_curve",
    ),
)
