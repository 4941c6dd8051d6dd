"""Chooses the splits on which a problem is validated."""

from __future__ import annotations

from dataclasses import dataclass

from mmdesk.core import learning as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.methods.learning.problem import Problem

MOST_SPLITS = 2_000


@dataclass(frozen=True)
class Plan:
    splits: list[core.Split]
    name: Message


def plan_validation(problem: Problem) -> Plan | None:
    """None when there are too few rows."""
    options, data = problem.options, problem.data
    if len(data) < core.FEWEST_TO_VALIDATE:
        return None
    units = len(data) if data.groups is None else int(data.groups.max()) + 1
    if units < 2:
        message = msg("Every row has the same “{column}”, so none can be held back for testing.", column=options.group)
        raise InputError(message, "group")
    if options.scheme == "kfold":
        splits = core.k_fold(data, options.folds)
        name = msg("{folds}-fold cross-validation", folds=len(splits))
    elif options.scheme == "leave_one_out":
        if units > MOST_SPLITS:
            message = msg(
                "Leaving one out would fit {count} models, and the most is {limit}. Choose K-fold cross-validation.",
                count=units,
                limit=MOST_SPLITS,
            )
            raise InputError(message, "validation")
        splits, name = core.leave_one_out(data), msg("leave-one-out validation")
    elif options.scheme == "holdout":
        splits = [core.holdout(data, options.test_share)]
        name = msg("a random test set of {count} rows", count=len(splits[0].test))
    else:
        splits = [_latest(problem)]
        name = msg("a test set of the latest {count} rows", count=len(splits[0].test))
    if options.group:
        name = msg("{validation}, each “{column}” kept whole", validation=name, column=options.group)
    return Plan(splits, name)


def _latest(problem: Problem) -> core.Split:
    split = core.latest(problem.data, problem.options.test_share)
    if len(split.train):
        return split
    if problem.options.group:
        message = msg(
            "Every earlier row shares its “{column}” with a tested one, which leaves nothing to train on. "
            "Clear the subject column to predict the later rows of the same subjects.",
            column=problem.options.group,
        )
        raise InputError(message, "group")
    message = msg(
        "No “{column}” comes before the tested rows. Lower the share to test, or choose another time column.",
        column=problem.options.time,
    )
    raise InputError(message, "time")
