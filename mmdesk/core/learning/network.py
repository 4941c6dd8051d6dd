"""A multilayer perceptron, trained by backpropagation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from mmdesk.core.learning.data import Dataset, Encoder, Features, Scale
from mmdesk.core.learning.model import Learner, Model, Predicted, for_all_classes
from mmdesk.core.learning.splits import FEWEST_TO_VALIDATE, inner_splits
from mmdesk.core.learning.validation import cross_predict

_PATIENCE = 20
_STRONG, _WEAK = 2.0, 0.01
_RUNAWAY_LOSS = 1e12


@dataclass(frozen=True)
class Network(Learner):
    hidden_layers: Sequence[int]
    activation: Literal["tanh", "relu", "sigmoid"]
    solver: Literal["adam", "sgd"]
    learning_rate: float
    epochs: int
    l2_penalty: float | None

    def fit(self, data: Dataset) -> "NetworkModel":
        """Raises `FloatingPointError` if the loss runs away."""
        if self.l2_penalty is None:
            return replace(self, l2_penalty=self._better_penalty(data)).fit(data)
        encoder = Encoder.of(data.features)
        scale = Scale() if data.class_count else Scale.of(data.target)
        network = (MLPClassifier if data.class_count else MLPRegressor)(
            hidden_layer_sizes=tuple(self.hidden_layers),
            activation="logistic" if self.activation == "sigmoid" else self.activation,
            solver=self.solver,
            alpha=self.l2_penalty,
            learning_rate_init=self.learning_rate,
            max_iter=self.epochs,
            n_iter_no_change=_PATIENCE,
            nesterovs_momentum=False,
            random_state=data.seed,
        )
        try:
            with np.errstate(all="ignore"):
                network.fit(
                    encoder.encode(data.features), data.target if data.class_count else scale.apply(data.target)
                )
        except ValueError as error:
            raise FloatingPointError from error
        if not np.max(network.loss_curve_) < _RUNAWAY_LOSS:
            raise FloatingPointError
        return NetworkModel(self, encoder, scale, network, data.class_count)

    def grid(self, data: Dataset) -> list[Learner]:
        return [replace(self, hidden_layers=layers) for layers in ([8], [32], [32, 16])]

    def _better_penalty(self, data: Dataset) -> float:
        splits = inner_splits(data, 3) if len(data) >= FEWEST_TO_VALIDATE else []
        if not splits:
            return _WEAK
        tested = data.take(np.concatenate([split.test for split in splits]))

        def error(penalty: float) -> float:
            return tested.losses(cross_predict(replace(self, l2_penalty=penalty), data, splits)[1]).sum()

        return min((_WEAK, _STRONG), key=error)


@dataclass(frozen=True)
class NetworkModel(Model):
    learner: Network
    encoder: Encoder
    scale: Scale
    network: Any
    class_count: int

    @property
    def losses(self) -> np.ndarray:
        return np.array(self.network.loss_curve_)

    @property
    def layer_sizes(self) -> list[int]:
        return [len(self.encoder.terms), *map(len, self.network.intercepts_)]

    @property
    def weight_count(self) -> int:
        return sum(weights.size for weights in (*self.network.coefs_, *self.network.intercepts_))

    @property
    def converged(self) -> bool:
        losses = self.losses
        recent = losses[-_PATIENCE - 1 :]
        return len(losses) < self.learner.epochs or (len(losses) > 1 and recent[0] - recent[-1] <= 0.01 * losses[0])

    def predict(self, features: Features) -> Predicted:
        x = self.encoder.encode(features)
        if not self.class_count:
            return Predicted(self.scale.undo(self.network.predict(x)))
        return Predicted.by_score(
            for_all_classes(self.network.predict_proba(x), self.network.classes_, self.class_count)
        )
