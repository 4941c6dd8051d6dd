"""A partition of rows, and how it is put into words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.core import statistics
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Inputs
from mmdesk.methods.clustering.cloud import Cloud

CLUSTER = msg("Cluster")
CLUSTER_COUNT = msg("Number of clusters K")
SILHOUETTE = msg("Silhouette")
NOISE = msg("Noise points")
STANDARDIZED = msg("The columns were standardized.")
MOST_IN_LEGEND = 12
_MOST_DESCRIBED = 10
_MOST_SHOWN = 20
_NOTABLE = 0.25


def cluster_name(index: int) -> Message:
    return msg("Cluster {number}", number=index + 1)


def legend_name(index: int, count: int) -> Message | None:
    return cluster_name(index) if count <= MOST_IN_LEGEND else None


def cluster_id(index: int) -> str:
    """Beyond what a legend can name, clusters take turns with the same looks."""
    return f"cluster_{index % MOST_IN_LEGEND + 1}"


def rule_sentence(rule: Message) -> Message:
    return msg("K was chosen by the rule “{rule}”.", rule=rule)


def warn_of_weak_structure(inputs: Inputs, silhouette: float | None) -> None:
    if silhouette is not None and silhouette < 0.25:
        text = msg(
            "The silhouette is only {value}. Any data can be cut into groups; these are not clearly apart.",
            value=silhouette,
        )
        inputs.warn("weak_structure", text)


@dataclass(frozen=True)
class Clusters:
    cloud: Cloud
    labels: np.ndarray
    """From 0, by first appearance. Noise is -1."""
    silhouettes: core.Silhouettes | None
    """Of the rows that are not noise."""

    @classmethod
    def of(cls, cloud: Cloud, space: np.ndarray, labels: np.ndarray, seed: int) -> Clusters:
        inside = labels >= 0
        silhouettes = core.silhouettes(space[inside], [labels[inside]], seed)[0] if labels.max() > 0 else None
        return cls(cloud, labels, silhouettes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.inside])

    @property
    def silhouette(self) -> float | None:
        return self.silhouettes.mean if self.silhouettes else None

    @cached_property
    def inside(self) -> np.ndarray:
        return self.labels >= 0

    def summary(self) -> Message:
        return msg("The {n} rows fall into {k} {k:cluster|clusters}.", n=len(self.labels), k=len(self.sizes))

    def silhouette_sentence(self) -> Message | None:
        return msg("The mean silhouette is {value}.", value=self.silhouette) if self.silhouettes else None

    def values(self) -> dict[str, Any]:
        means = self.means(self.cloud.raw)
        return {
            "n": self.cloud.rows.n,
            "k": len(self.sizes),
            "labels": self.cloud.rows.spread(self.labels + 1),
            "sizes": self.sizes,
            "centers": {
                number: dict(zip(self.cloud.columns, mean, strict=True)) for number, mean in enumerate(means, 1)
            },
            "silhouette": self.silhouette,
        }

    def warn_of_lone_rows(self, inputs: Inputs) -> None:
        lone = np.flatnonzero(np.isin(self.labels, np.flatnonzero(self.sizes == 1)))
        if alone := [self.cloud.names[row] for row in lone]:
            inputs.warn(
                "tiny_cluster", msg("Alone in a cluster, and probably an outlier: {rows}.", rows=listing(alone))
            )

    def description(self) -> Message:
        """Each cluster by its highest and lowest columns."""
        if len(self.sizes) < 2:
            return sentences()
        profiles = self.z_profiles()
        parts = [
            msg(
                "{cluster} ({size} {size:row|rows}) is {traits}.",
                cluster=cluster_name(index),
                size=self.sizes[index],
                traits=_traits(profiles[index], self.cloud.varying_columns),
            )
            for index in self.largest(_MOST_DESCRIBED)
        ]
        rest = len(self.sizes) - len(parts)
        return sentences(*parts, msg("Smaller clusters, not described here: {count}.", count=rest) if rest else None)

    def means(self, x: np.ndarray) -> np.ndarray:
        return core.cluster_means(x[self.inside], self.labels[self.inside])

    def z_profiles(self) -> np.ndarray:
        return self.means(statistics.z_scores(self.cloud.raw[:, self.cloud.varies]))

    def largest(self, most: int = _MOST_SHOWN) -> list[int]:
        return statistics.places_of_largest(self.sizes, most).tolist()

    def selection_note(self) -> Message | None:
        """For a table or chart that shows only the largest clusters."""
        return msg("The {count} largest clusters.", count=_MOST_SHOWN) if len(self.sizes) > _MOST_SHOWN else None

    def legend_name(self, index: int) -> Message | None:
        return legend_name(index, len(self.sizes))


def _traits(profile: np.ndarray, columns: list[str]) -> Message:
    """From a cluster's mean z-scores."""
    high, low = columns[profile.argmax()], columns[profile.argmin()]
    has_high, has_low = profile.max() > _NOTABLE, profile.min() < -_NOTABLE
    if has_high and has_low:
        return msg("high in “{high}” and low in “{low}”", high=high, low=low)
    if not has_high and not has_low:
        return msg("near the average")
    if high == low:
        return msg("high in “{high}”", high=high) if has_high else msg("low in “{low}”", low=low)
    if profile.min() > _NOTABLE:
        return msg("high throughout, highest in “{high}” and lowest in “{low}”", high=high, low=low)
    if profile.max() < -_NOTABLE:
        return msg("low throughout, lowest in “{low}” and highest in “{high}”", high=high, low=low)
    if has_high:
        return msg("high in “{high}” and about average in “{low}”", high=high, low=low)
    return msg("low in “{low}” and about average in “{high}”", high=high, low=low)
