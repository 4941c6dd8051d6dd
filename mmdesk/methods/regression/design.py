"""Features as the terms of a model: an amount is one term, and a category is one 0/1 term a level but the first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from mmdesk.core import regression as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.regression.options import TermOptions
from mmdesk.methods.regression.study import Feature, Study
from mmdesk.report.blocks import Remedy

INTERCEPT = "(intercept)"
CONSTANT = msg("(Constant)")
HIGH_VIF = 10
MOST_CELLS = 60_000_000


@dataclass(frozen=True, eq=False)
class Term:
    feature: Feature
    place: int | None = None
    """Of its level, for a category."""

    @property
    def level(self) -> str | None:
        return None if self.feature.levels is None or self.place is None else self.feature.levels[self.place]

    @property
    def reference(self) -> str | None:
        return self.feature.levels[0] if self.feature.levels else None

    @property
    def name(self) -> str:
        return self.feature.name if self.place is None else f"{self.feature.name}={self.level}"

    def values(self) -> np.ndarray:
        return self.feature.values if self.place is None else self.feature.values == self.place


@dataclass(frozen=True)
class Design:
    study: Study
    features: Sequence[Feature]
    candidates: Sequence[Term]
    terms: Sequence[Term]
    """The candidates that are in the model."""
    everywhere: np.ndarray
    """The terms in all the study's rows."""

    @classmethod
    def read(cls, study: Study, options: TermOptions, most_terms: int) -> Design:
        references = options.reference_levels or {}
        for name in (*options.categorical, *references):
            if name not in options.features:
                message = msg("“{column}” is not among the independent variables. Add it there.", column=name)
                raise InputError(message, "categorical")
        inputs = study.inputs

        def is_category(name: str) -> bool:
            is_text = inputs.table[name].kind == "text" and not inputs.is_numeric(name)
            return is_text or name in options.categorical or name in references

        features = [
            study.category(name, references) if is_category(name) else study.amount(name) for name in options.features
        ]
        return cls.of(study, features, most_terms)

    @classmethod
    def of(cls, study: Study, features: Sequence[Feature], most_terms: int) -> Design:
        terms: list[Term] = []
        for feature in features:
            places = [None] if feature.levels is None else range(1, len(feature.levels))
            terms += [Term(feature, place) for place in places]
        most_terms = min(most_terms, MOST_CELLS // study.size)
        if len(terms) > most_terms:
            message = msg(
                "These variables make {count} terms, counting each level of a category, and with {rows} rows the "
                "most is {limit}. Choose fewer variables, or merge rare levels.",
                count=len(terms),
                rows=study.size,
                limit=most_terms,
            )
            raise InputError(message, "features")
        matrix = np.empty((study.size, len(terms)), order="F")
        for index, term in enumerate(terms):
            matrix[:, index] = term.values()
        return cls(study, features, terms, terms, matrix)

    @property
    def x(self) -> np.ndarray:
        """The terms in the fitted rows."""
        return self.everywhere[: self.study.n]

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    def labels(self, intercept: bool = True) -> list[Text]:
        return [CONSTANT, *self.names] if intercept else [*self.names]

    def owners(self) -> np.ndarray:
        """For each term, the place of its feature."""
        places = {feature.name: place for place, feature in enumerate(self.features)}
        return np.array([places[term.feature.name] for term in self.terms], dtype=int)

    def feature_names(self, chosen: np.ndarray) -> list[str]:
        return list(dict.fromkeys(term.feature.name for term in compress(self.terms, chosen)))

    def keeping(self, kept: np.ndarray) -> Design:
        if kept.all():
            return self
        return replace(self, terms=list(compress(self.terms, kept)), everywhere=self.everywhere[:, kept])

    def names_where(self, chosen: np.ndarray) -> list[str]:
        return list(compress(self.names, chosen))

    def without_constants(self) -> Design:
        varies = core.varies(self.x)
        names = [feature.name for feature in self.features if feature.levels and len(feature.levels) == 1]
        names += self.feature_names(~varies)
        if names:
            text = msg("Left out for being the same in every row: {terms}.", terms=listing(names))
            self.study.inputs.warn("term_dropped", text)
        return self.keeping(varies)

    def without_combinations(self, intercept: bool = True) -> Design:
        is_independent = core.independent_columns(self.x, intercept=intercept)
        if not is_independent.all():
            text = msg(
                "Left out for being an exact combination of earlier terms, as a total is of its parts: {terms}.",
                terms=listing(self.names_where(~is_independent)),
            )
            self.study.inputs.warn("term_dropped", text)
        return self.keeping(is_independent)

    def refuse_if_empty(self) -> None:
        if not self.terms:
            raise InputError(msg("None of the independent variables varies. Choose other columns."), "features")

    def by_term(self, values: Any, intercept: bool = False) -> dict[str, Any]:
        """With None for a term that was left out. Under `intercept`, the first value is the constant's."""
        lead = [INTERCEPT] if intercept else []
        found = dict(zip([*lead, *self.names], values, strict=True))
        return {name: found.get(name) for name in (*lead, *(term.name for term in self.candidates))}

    def references_note(self) -> Message | None:
        references = dict.fromkeys(f"{term.feature.name}={term.reference}" for term in self.terms if term.level)
        return msg("Reference levels: {levels}.", levels=listing(references, 20)) if references else None

    def warn_of_collinearity(self, vif: np.ndarray, advice: Message, remedy: Remedy | None = None) -> None:
        if np.any(vif > HIGH_VIF):
            finding = msg(
                "The VIF is above 10 for {terms} (the largest is {largest}). These overlap so much that their "
                "separate coefficients are unstable.",
                terms=listing(self.names_where(vif > HIGH_VIF)),
                largest=round(float(vif.max()), 1),
            )
            self.study.inputs.warn("multicollinearity", sentences(finding, advice), remedy)
