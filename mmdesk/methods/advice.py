"""Which method? Two plain questions and the shape of the table lead to two or three, each with its reason."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mmdesk.i18n import Message, msg
from mmdesk.tables import Table, roles


@dataclass(frozen=True)
class Advice:
    method_id: str
    reason: Message
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Shape:
    """All 0 when no table is open."""

    rows: int = 0
    measures: int = 0

    @classmethod
    def of(cls, table: Table | None) -> "Shape":
        return cls(table.row_count, sum(map(roles.is_measure, table.columns))) if table else cls()

    @property
    def is_crowded(self) -> bool:
        return 0 < self.rows < 10 * self.measures


@dataclass(frozen=True)
class Goal:
    name: Message
    question: Message
    answers: Mapping[str, Message]
    rules: Callable[[str, Shape], Iterator[Advice]]

    def advise(self, answer: str, table: Table | None) -> list[Advice]:
        return list(self.rules(answer, Shape.of(table)))[:3]


def _rank(answer: str, shape: Shape) -> Iterator[Advice]:
    if answer == "experts":
        yield Advice(
            "ahp", msg("It turns comparisons of two things at a time into weights, and checks that they agree.")
        )
        yield Advice("delphi", msg("It suits several experts who each score every indicator."))
        yield Advice("fuzzy_evaluation", msg("It suits verdicts given as grades, such as good, fair and poor."))
        return
    if answer == "efficiency":
        yield Advice("dea", msg("It compares what each unit gets out with what it puts in, and needs no weights."))
    yield Advice(
        "topsis",
        msg("It ranks on all the indicators at once, with weights taken from the data."),
        {"weighting": "entropy"},
    )
    if shape.measures >= 8 and not shape.is_crowded:
        yield Advice(
            "pca", msg("Your table has {count} measures, so several may say the same thing.", count=shape.measures)
        )
    yield Advice("critic_weight", msg("It gives less weight to indicators that repeat one another."))
    yield Advice("grey_relation", msg("It ranks in another way, which makes a good check."), {"mode": "ranking"})


def _forecast(answer: str, shape: Shape) -> Iterator[Advice]:
    if answer == "states":
        yield Advice("markov_chain", msg("It gives the chance of each state in the periods to come."))
        yield Advice("decision_tree", msg("It suits states that depend on other columns too."))
        return
    if answer == "trend" and 0 < shape.rows <= 20:
        yield Advice("gm11", msg("With only {count} points, a model with two parameters is safest.", count=shape.rows))
    yield Advice("exponential_smoothing", msg("It follows a trend and seasons, and gives intervals."))
    if not 0 < shape.rows < 20 or answer == "seasons":
        yield Advice("arima", msg("From about 30 points on, it uses how each value depends on the earlier ones."))
    if shape.rows >= 60:
        yield Advice(
            "neural_forecast",
            msg("Your {count} points are enough to learn a pattern that is not linear.", count=shape.rows),
        )
    if answer == "trend":
        yield Advice("curve_fit", msg("It suits growth of a known shape, such as an S curve."))


def _explain(answer: str, shape: Shape) -> Iterator[Advice]:
    if answer == "groups":
        yield Advice("t_test", msg("It compares the means of two groups."))
        yield Advice("anova", msg("It compares the means of three or more groups."))
        yield Advice("rank_test", msg("It suits small or skewed samples, and ratings."))
    elif answer == "category":
        yield Advice("logistic_regression", msg("It says how each factor changes the odds of an outcome."))
        yield Advice("independence_test", msg("It tests whether two columns of categories are related."))
    else:
        if answer == "count":
            yield Advice("count_regression", msg("It never predicts a count below 0."))
        if shape.is_crowded and shape.measures > 4:
            reason = msg(
                "With {rows} rows for {count} measures, only a few factors can be trusted.",
                rows=shape.rows,
                count=shape.measures,
            )
            yield Advice("lasso_regression", reason)
        yield Advice("linear_regression", msg("It gives each factor's effect with the others held fixed."))
        yield Advice("correlation", msg("It shows at a glance which columns move together."))
        if shape.rows >= 100:
            yield Advice(
                "random_forest",
                msg("Your {count} rows are enough to find effects that are not straight lines.", count=shape.rows),
            )


def _classify(answer: str, shape: Shape) -> Iterator[Advice]:
    if answer == "rules":
        yield Advice("decision_tree", msg("It gives rules that can be printed in the paper."))
        yield Advice("logistic_regression", msg("It says how each factor changes the odds of an outcome."))
        return
    if answer == "text":
        yield Advice("naive_bayes", msg("It classifies Chinese or English text by its words."))
    yield Advice("compare_models", msg("It tries several models fairly, and says whether the best is really ahead."))
    if 0 < shape.rows < 300:
        yield Advice("svm", msg("It often does well on as few as your {count} rows.", count=shape.rows))
    yield Advice("random_forest", msg("It is accurate without tuning, and ranks the features."))


def _group(answer: str, shape: Shape) -> Iterator[Advice]:
    if answer == "columns":
        yield Advice("pca", msg("It replaces many columns by a few that keep most of the variation."))
        yield Advice("factor_analysis", msg("It looks for a few causes behind the columns that you can name."))
    elif answer == "items":
        yield Advice("association_rules", msg("It finds what is bought or happens together."))
        yield Advice("independence_test", msg("It tests whether two columns of categories are related."))
    else:
        nested = Advice(
            "hierarchical_clustering", msg("Its tree shows how the groups nest, best with up to about 60 rows.")
        )
        compact = Advice("kmeans", msg("It finds compact groups quickly, and suggests how many."))
        if 0 < shape.rows <= 60:
            yield from (nested, compact)
        else:
            yield from (compact, nested) if shape.rows <= 10_000 else (compact,)
        yield Advice("dbscan", msg("It finds groups of any shape, and sets outliers aside."))


def _optimize(answer: str, shape: Shape) -> Iterator[Advice]:
    exact = Advice("linear_program", msg("For sums of variables times numbers, it proves which plan is best."))
    search = Advice("genetic_algorithm", msg("It searches any model, however rough, but proves nothing."))
    yield from {
        "linear": (exact, Advice("assignment", msg("It pairs people with tasks from one table of costs."))),
        "curved": (Advice("nonlinear_program", msg("It is quick and precise on smooth models.")), search),
        "several": (Advice("multi_objective", msg("It shows the trade-offs between the goals.")), search),
        "route": (
            Advice("traveling_salesman", msg("It finds a short tour through every place.")),
            Advice("shortest_path", msg("It finds the shortest way from one place to another.")),
        ),
    }[answer]


def _simulate(answer: str, shape: Shape) -> Iterator[Advice]:
    if answer == "chance":
        yield Advice("monte_carlo", msg("It draws the uncertain inputs many times, and shows the range of outcomes."))
        yield Advice("distribution_fit", msg("It finds from your data which distribution an input follows."))
    else:
        yield Advice("differential_equations", msg("It follows quantities whose rates of change you can write down."))
        yield Advice("markov_chain", msg("It gives the chance of each state in the periods to come."))


GOALS: Sequence[Goal] = (
    Goal(
        msg("Rank or score things"),
        msg("What decides how much each indicator counts?"),
        {
            "data": msg("The data"),
            "experts": msg("People's judgment"),
            "efficiency": msg("Nothing: I compare outputs with inputs"),
        },
        _rank,
    ),
    Goal(
        msg("Forecast the future"),
        msg("How does it behave over time?"),
        {
            "trend": msg("It rises or falls"),
            "seasons": msg("It repeats by season, month or week"),
            "states": msg("It moves between a few states"),
        },
        _forecast,
    ),
    Goal(
        msg("Explain what affects something"),
        msg("What is to be explained?"),
        {
            "amount": msg("An amount"),
            "count": msg("A number of events"),
            "category": msg("A category, or yes or no"),
            "groups": msg("A difference between groups"),
        },
        _explain,
    ),
    Goal(
        msg("Classify into known classes"),
        msg("What matters most?"),
        {"accuracy": msg("Getting it right"), "rules": msg("Being able to explain it"), "text": msg("My data is text")},
        _classify,
    ),
    Goal(
        msg("Find groups"),
        msg("Groups of what?"),
        {"rows": msg("Similar rows"), "columns": msg("Related columns"), "items": msg("Items that occur together")},
        _group,
    ),
    Goal(
        msg("Find the best plan"),
        msg("What does the problem look like?"),
        {
            "linear": msg("Amounts to share out, or yes-or-no choices"),
            "curved": msg("Its formulas are not linear"),
            "several": msg("It has several goals"),
            "route": msg("A route"),
        },
        _optimize,
    ),
    Goal(
        msg("Simulate a process"),
        msg("What drives it?"),
        {"chance": msg("Chance"), "rates": msg("Rates of change over time")},
        _simulate,
    ),
)
