"""The values by which runs of one method are compared, and what a paper calls them."""

from mmdesk.i18n import Text, msg

# Values that hold a figure for each column or term, as in `weights.pH`.
_FAMILIES: dict[str, Text] = {
    "weights": msg("Weight"),
    "scores": msg("Score"),
    "coefficients": msg("Coefficient"),
    "parameters": msg("Parameter"),
    "direct_effects": msg("Direct effect"),
    "stationary": msg("Long-run share"),
    "filled": msg("Filled"),
    "solution": msg("Variable"),
}
_FIGURES: dict[str, Text] = {
    "n": "n",
    "rows_in": msg("Rows before"),
    "rows_out": msg("Rows after"),
    "objective": msg("Objective value"),
    "statistic": msg("Statistic"),
    "df": msg("df"),
    "p_value": "p",
    "mean_difference": msg("Mean difference"),
    "cohens_d": "Cohen's d",
    "cramers_v": "Cramér's V",
    "effect_size": msg("Effect size"),
    "kendall_w": "Kendall's W",
    "r_squared": "R²",
    "mcfadden_r_squared": "McFadden R²",
    "rmse": "RMSE",
    "cv_rmse": msg("Cross-validated RMSE"),
    "aic": "AIC",
    "aicc": "AICc",
    "accuracy": msg("Accuracy"),
    "auc": "AUC",
    "metrics.accuracy": msg("Accuracy"),
    "metrics.f1": "F1",
    "metrics.auc": "AUC",
    "metrics.r_squared": "R²",
    "metrics.rmse": "RMSE",
    "metrics.mae": "MAE",
    "holdout.rmse": msg("Hold-out RMSE"),
    "holdout.mae": msg("Hold-out MAE"),
    "holdout.naive_rmse": msg("RMSE of the naive forecast"),
    "kmo": "KMO",
    "components": msg("Components kept"),
    "factors": msg("Factors kept"),
    "k": msg("Clusters"),
    "silhouette": msg("Silhouette"),
}


def headline(value_name: str) -> Text | None:
    family, _, member = value_name.partition(".")
    if member and family in _FAMILIES:
        member_name = msg("Intercept") if member == "(intercept)" else member
        return msg("{run}: {text}", run=_FAMILIES[family], text=member_name)
    return _FIGURES.get(value_name)
