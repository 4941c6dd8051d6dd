"""The options that every learner has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from mmdesk.i18n import msg
from mmdesk.methods import BaseOptions, fields
from mmdesk.methods.learning.noise import NoiseOptions
from mmdesk.tables import Column, roles

Task = Literal["classification", "regression"]
Scheme = Literal["kfold", "leave_one_out", "holdout", "time"]
TASKS = {"classification": msg("Classification", "task"), "regression": msg("Regression", "task")}
TASK_WORDS = {"classification": msg("classification"), "regression": msg("regression")}
FEATURES = msg("Features")
FEATURE = msg("Feature")
ROUNDS = fields.Integer(msg("Boosting rounds"), msg("Each round adds a small tree."), at_least=1, at_most=5_000)
LEARNING_RATE = msg("Learning rate")
MAX_DEPTH = msg("Greatest depth")
MIN_LEAF = msg("Fewest rows in a leaf")
L2_PENALTY = msg("L2 penalty")
STANDARDIZE = fields.Flag(
    msg("Standardize"), msg("Uses z-scores, so that no column counts for more through its unit."), advanced=True
)
BALANCE_CLASSES = fields.Flag(
    msg("Balance the classes"), msg("Gives a rare class as much weight as a common one."), advanced=True
)


def _is_informative(column: Column) -> bool:
    return roles.is_measure(column) or (column.kind == "text" and roles.is_category(column))


@dataclass(frozen=True, eq=False, kw_only=True)
class TargetColumn(fields.Column):
    """Preselects the last column that could be predicted, which is where tables usually keep it."""

    def suggest(self, free: Sequence[Column]) -> Any:
        fits = {"category": roles.is_category, "measure": roles.is_measure}.get(self.role or "", _is_informative)
        return next((column.name for column in reversed(free) if column.kind in self.kinds and fits(column)), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureColumns(fields.Columns):
    def suggest(self, free: Sequence[Column]) -> Any:
        return [column.name for column in free if _is_informative(column)]


def _scheme(validation: Scheme | None, time: str | None) -> Scheme:
    return validation or ("time" if time else "kfold")


def _uses_folds(options: Mapping[str, Any]) -> bool:
    return _scheme(options.get("validation"), options.get("time")) == "kfold"


def _holds_a_share_back(options: Mapping[str, Any]) -> bool:
    return _scheme(options.get("validation"), options.get("time")) in ("holdout", "time")


def target_field(role: fields.Role | None = None) -> TargetColumn:
    return TargetColumn(
        msg("Column to predict"),
        msg("Rows where it is empty are predicted."),
        kinds=("number", "text"),
        role=role,
    )


FEATURE_COLUMNS = FeatureColumns(
    FEATURES, msg("The columns to predict from. Text counts as categories."), kinds=("number", "text")
)


class SharedOptions(BaseOptions):
    target: Annotated[str, target_field()]
    features: Annotated[list[str], FEATURE_COLUMNS]
    new_data: Annotated[
        Any,
        fields.OtherTable(msg("Table to predict"), msg("A second table with the same features, matched by name.")),
    ] = None
    validation: Annotated[
        Scheme | None,
        fields.Choice(
            msg("Validation"),
            msg(
                "How rows are held back to test the model. Automatic is by time if a time column is given, else K-fold."
            ),
            {
                None: msg("Automatic"),
                "kfold": msg("K-fold cross-validation"),
                "leave_one_out": msg("Leave one out"),
                "holdout": msg("Random test set"),
                "time": msg("Latest rows as the test set"),
            },
        ),
    ] = None
    tune: Annotated[
        bool,
        fields.Flag(msg("Tune the settings"), msg("Tries a small grid within each training part. It takes longer.")),
    ] = False
    task: Annotated[
        Task | None,
        fields.Choice(
            msg("Task", "learner"),
            msg("Classification predicts a category, and regression an amount."),
            {None: msg("Automatic"), **TASKS},
            advanced=True,
        ),
    ] = None
    label: Annotated[str | None, replace(fields.LABEL, advanced=True)] = None
    categorical: Annotated[
        Sequence[str],
        fields.Columns(
            msg("Features that are codes"),
            msg("Their numbers stand for categories, not for amounts."),
            kinds=("number", "text"),
            advanced=True,
        ),
    ] = ()
    folds: Annotated[
        int,
        fields.Integer(
            msg("Folds"),
            msg("Each part is tested once, by a model trained on the others."),
            at_least=2,
            at_most=100,
            advanced=True,
            when=_uses_folds,
        ),
    ] = 5
    test_share: Annotated[
        float,
        fields.Number(
            msg("Share to test"),
            msg("0.3 trains on 70% of the rows and tests on 30%."),
            above=0,
            below=1,
            advanced=True,
            when=_holds_a_share_back,
        ),
    ] = 0.3
    time: Annotated[
        str | None,
        fields.Column(
            msg("Time column"),
            msg("Trains on earlier rows and tests on later ones."),
            kinds=fields.ANY_KIND,
            advanced=True,
            when=fields.When("validation", None, "time"),
        ),
    ] = None
    group: Annotated[
        str | None,
        fields.Column(
            msg("Subject column"),
            msg("Rows of one patient, site or object are never divided between training and testing."),
            kinds=fields.ANY_KIND,
            advanced=True,
        ),
    ] = None
    alpha: Annotated[
        float, replace(fields.ALPHA, help=msg("0.05 gives 95% prediction intervals, when an amount is predicted."))
    ] = 0.05
    seed: Annotated[int, fields.SEED] = 0


class LearnerOptions(NoiseOptions, SharedOptions):
    @property
    def scheme(self) -> Scheme:
        return _scheme(self.validation, self.time)

    @property
    def sentence_column(self) -> str | None:
        return None

    @property
    def validation_columns(self) -> list[str]:
        """What a labeled row needs besides its features."""
        return [name for name in (self.group, self.time if self.scheme == "time" else None) if name]

    def settings(self) -> dict[str, Any]:
        """The learner's own options."""
        return {
            name: getattr(self, name) for name in type(self).model_fields if name not in LearnerOptions.model_fields
        }
