"""One learner for the three classic trees."""

from dataclasses import dataclass, replace
from typing import Literal

from mmdesk.core.learning.cart import grow_cart
from mmdesk.core.learning.data import Dataset
from mmdesk.core.learning.model import Learner
from mmdesk.core.learning.quinlan import C45, ID3
from mmdesk.core.learning.tree import DEEPEST, TreeModel


@dataclass(frozen=True)
class DecisionTree(Learner):
    algorithm: Literal["cart", "id3", "c45"]
    max_depth: int | None
    min_leaf: int | None
    prune: bool

    def fit(self, data: Dataset) -> TreeModel:
        min_leaf = self.min_leaf or (1 if self.algorithm == "id3" else 2)
        resolved = replace(self, min_leaf=min_leaf, prune=self.prune and self.algorithm != "id3")
        depth = min(self.max_depth or DEEPEST, DEEPEST)
        if self.algorithm == "cart":
            return TreeModel(resolved, grow_cart(data, depth, min_leaf, prune=self.prune))
        grower = (ID3 if self.algorithm == "id3" else C45)(data, depth, min_leaf, resolved.prune)
        return TreeModel(resolved, grower.tree(), grower.root_scores())

    def grid(self, data: Dataset) -> list[Learner]:
        return [replace(self, max_depth=depth) for depth in (2, 3, 5, None)]
