"""What is sensible to do after a result."""

from mmdesk.i18n import Message, msg
from mmdesk.methods import Method
from mmdesk.methods.catalog import find_method
from mmdesk.methods.linked_results import Link, LinkedResults
from mmdesk.methods.links import StepLink
from mmdesk.project.model import Step
from mmdesk.report import Weights
from mmdesk.report.blocks import Remedy
from mmdesk.tables import unique_name

_MOST = 3
_WHY: dict[str, Message] = {
    "describe": msg("Check the distributions and outliers"),
    "chart": msg("See the data at a glance"),
    "correlation": msg("See which columns move together"),
    "normality_test": msg("Check whether the data are normal"),
    "rank_test": msg("Check with a test that needs no normality"),
    "linear_regression": msg("Explain one column by the others"),
    "ridge_regression": msg("Steady the coefficients of correlated features"),
    "lasso_regression": msg("Find the few features that matter"),
    "topsis": msg("Rank the rows"),
    "critic_weight": msg("Compare with weights that allow for overlap"),
    "grey_relation": msg("Check the ranking in another way"),
    "exponential_smoothing": msg("Compare with a smoothed forecast"),
    "arima": msg("Compare with a time-series model"),
    "gm11": msg("Compare with a grey forecast"),
    "compare_models": msg("Compare several models on the same folds"),
    "decision_tree": msg("Get rules that can be read"),
    "random_forest": msg("Try an ensemble"),
    "kmeans": msg("Group the rows"),
    "hierarchical_clustering": msg("See how the groups nest"),
    "pca": msg("Reduce the columns to a few components"),
    "factor_analysis": msg("Look for factors that can be named"),
    "nonlinear_program": msg("Optimize with the fitted equation"),
    "genetic_algorithm": msg("Check the answer with another solver"),
    "simulated_annealing": msg("Check the answer with another search"),
    "monte_carlo": msg("Simulate the effect of uncertainty"),
    "fill_template": msg("Hand in the answer"),
}
# By method, or else by family.
_AFTER: dict[str, tuple[str, ...]] = {
    "tables": ("describe", "chart"),
    "preparation": ("describe", "chart"),
    "charts": ("describe", "correlation"),
    "statistics": ("correlation", "normality_test", "chart"),
    "correlation": ("linear_regression", "pca", "chart"),
    "t_test": ("rank_test", "normality_test", "chart"),
    "anova": ("rank_test", "normality_test", "chart"),
    "independence_test": ("chart",),
    "rank_test": ("describe", "chart"),
    "normality_test": ("correlation", "chart"),
    "distribution_fit": ("monte_carlo",),
    "count_regression": ("compare_models", "chart"),
    "evaluation": ("topsis", "critic_weight", "grey_relation"),
    "forecast": ("exponential_smoothing", "arima", "gm11"),
    "regression": ("linear_regression", "ridge_regression", "lasso_regression", "random_forest"),
    "curve_fit": ("nonlinear_program", "linear_regression"),
    "logistic_regression": ("compare_models", "decision_tree", "random_forest"),
    "multivariate": ("pca", "factor_analysis", "kmeans"),
    "learning": ("compare_models", "decision_tree", "random_forest"),
    "roc_curve": ("compare_models", "chart"),
    "association_rules": ("chart",),
    "markov_chain": ("chart",),
    "clustering": ("kmeans", "hierarchical_clustering", "pca"),
    "optimization": ("monte_carlo", "fill_template"),
    "linear_program": ("monte_carlo", "fill_template"),
    "nonlinear_program": ("genetic_algorithm", "monte_carlo"),
    "particle_swarm": ("genetic_algorithm", "monte_carlo"),
    "simulated_annealing": ("genetic_algorithm", "monte_carlo"),
    "genetic_algorithm": ("simulated_annealing", "monte_carlo"),
    "simulation": ("describe", "chart"),
    "submission": ("chart",),
}


def next_steps(step: Step) -> list[Remedy]:
    """Each opens a method's form with what it can take over from this step."""
    done = find_method(step.method_id)
    found = []
    for method_id in _AFTER.get(done.id) or _AFTER.get(done.family, ()):
        method = find_method(method_id)
        options = method.options.inherited(done.options, step.options)
        gives_weights = step.result and step.result.report.output(Weights) and "weights" not in done.options.defaults()
        if gives_weights and method_id == "topsis":
            options |= {"weights": StepLink(step.id)}
        if link := _link_for(method, step):
            taken = {*options.get("links", ()), *(step.result.read.names.values() if step.result else ())}
            name = unique_name(link.suggested_name(), taken)
            options["links"] = {**options.get("links", {}), name: StepLink(step.id)}
        is_seasonal = step.options.get("period") not in (None, 1)
        if method is not done and not (is_seasonal and method_id == "gm11"):
            found.append(Remedy(msg("{why}: {method}", why=_WHY[method_id], method=method.name), method_id, options))
    return found[:_MOST]


def _link_for(method: Method, step: Step) -> Link | None:
    """What the method's formulas can use of this step. Another solver of the same model starts afresh instead."""
    if step.result is None or "links" not in method.options.defaults():
        return None
    field = method.options.option("links").field
    is_rival = method.family == find_method(step.method_id).family
    return field.link_to(step.result.report) if isinstance(field, LinkedResults) and not is_rival else None
