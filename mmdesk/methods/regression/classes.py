"""The target of a logistic regression."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods.regression.second_table import blaming
from mmdesk.methods.regression.study import Study

MOST_CLASSES = 20
_NEGATIVE_WORDS = ("否", "无", "no", "false")


@dataclass(frozen=True)
class Classes:
    names: list[str]
    cells: Any
    """The classes in their own type."""
    codes: np.ndarray
    reference: int

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes)

    @property
    def others(self) -> list[str]:
        return [name for index, name in enumerate(self.names) if index != self.reference]

    @cached_property
    def model_places(self) -> np.ndarray:
        """Each class's place in the model, which puts the reference first."""
        places = np.arange(len(self.names))
        return np.where(places == self.reference, 0, places + (places < self.reference))

    @property
    def against_reference(self) -> np.ndarray:
        return self.model_places[self.codes]


def read_classes(study: Study, reference: str | None) -> Classes:
    target = study.target
    levels = study.fitted.levels(target)
    is_numeric = study.inputs.is_numeric(target)
    with blaming("target"):
        has_fractions = is_numeric and bool(np.any(study.fitted.numbers(target) % 1))
    if len(levels) == 1:
        message = msg(
            "“{column}” has only one class, “{level}”, and at least two are needed.",
            column=target,
            level=levels.names[0],
        )
        raise InputError(message, "target")
    if has_fractions or len(levels) > MOST_CLASSES:
        message = msg(
            "“{column}” has fractions or over {limit} different values, so it does not hold classes. "
            "For an amount, use linear regression (linear_regression).",
            column=target,
            limit=MOST_CLASSES,
        )
        raise InputError(message, "target")
    cells = pa.array(
        [int(float(name)) for name in levels.names] if is_numeric and _are_small(levels.names) else levels.names
    )
    return Classes(levels.names, cells, levels.codes, _reference_place(levels.names, reference, target))


def _are_small(numbers: list[str]) -> bool:
    return all(abs(float(number)) < 2**53 for number in numbers)


def _reference_place(names: list[str], reference: str | None, target: str) -> int:
    folded = [name.casefold() for name in names]
    if reference is None:
        return next((place for place, name in enumerate(folded) if name in _NEGATIVE_WORDS), 0)
    if reference.casefold() not in folded:
        message = msg(
            "No fitted row has “{level}” in “{column}”. Choose one of: {levels}.",
            level=reference,
            column=target,
            levels=listing(names, MOST_CLASSES),
        )
        raise InputError(message, "reference_class")
    return names.index(reference) if reference in names else folded.index(reference.casefold())
