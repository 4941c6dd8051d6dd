from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, product
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples
from mmdesk.methods.learning.options import L2_PENALTY, LEARNING_RATE, LearnerOptions
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.report import Axis, Block, Chart, Panel, Report, TableBlock
from mmdesk.report.marks import Diagram, Edge, Line, Node
from mmdesk.tables import Table

_MOST_DRAWN = 8
_MOST_LAYERS = 6


class LayerSizes(fields.Numbers):
    """Also takes the sizes as they are typed: `16, 8`."""

    def parse(self, value: Any, table: Table) -> list[Any]:
        return super().parse(re.split(r"\s*[,，、\s]\s*", value.strip()) if isinstance(value, str) else value, table)


class Options(LearnerOptions):
    hidden_layers: Annotated[
        list[int],
        LayerSizes(
            msg("Neurons in each hidden layer"),
            msg("32 is one layer; 16, 8 is two."),
            at_least=1,
            at_most=1_024,
            whole=True,
        ),
    ] = [32]  # noqa: RUF012 (pydantic copies a default)
    activation: Annotated[
        Literal["tanh", "relu", "sigmoid"],
        fields.Choice(
            msg("Activation function"),
            msg("What each hidden neuron does to its sum."),
            {
                "tanh": msg("Hyperbolic tangent (tanh)"),
                "relu": msg("Rectifier (ReLU)"),
                "sigmoid": msg("Logistic (sigmoid)"),
            },
            advanced=True,
        ),
    ] = "tanh"
    solver: Annotated[
        Literal["adam", "sgd"],
        fields.Choice(
            msg("Training algorithm"),
            msg("Adam usually settles sooner."),
            {"adam": msg("Adaptive steps (Adam)"), "sgd": msg("Classic BP with momentum")},
            advanced=True,
        ),
    ] = "adam"
    learning_rate: Annotated[
        float, fields.Number(LEARNING_RATE, msg("Lower it if the loss jumps about."), above=0, advanced=True)
    ] = 0.02
    epochs: Annotated[
        int,
        fields.Integer(
            msg("Most epochs"),
            msg("Training stops sooner once the loss has settled."),
            at_least=1,
            at_most=100_000,
            advanced=True,
        ),
    ] = 500
    l2_penalty: Annotated[
        float | None,
        fields.Number(
            L2_PENALTY,
            msg("Keeps the weights small. Automatic takes 2 or 0.01, whichever validates better."),
            at_least=0,
            advanced=True,
        ),
    ] = None


def recipe(options: Options) -> Recipe:
    overflow = InputError(msg("The loss grew without bound. Lower the learning rate (learning_rate)."), "learning_rate")
    return Recipe(METHOD.id, METHOD.name, core.Network(**options.settings()), on_overflow=overflow)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if len(options.hidden_layers) > _MOST_LAYERS:
        raise InputError(msg("Use at most {count} hidden layers.", count=_MOST_LAYERS), "hidden_layers")
    study = study_of(inputs, options, recipe(options), progress)
    model, n = study.model, len(study.problem.data)
    losses = model.losses
    if not model.converged:
        inputs.warn(
            "not_converged", msg("The loss was still falling after {count} epochs. Allow more.", count=len(losses))
        )
    line = Line("loss", np.arange(1, len(losses) + 1), losses)
    panel = Panel([line], Axis(msg("Epoch"), whole=True), Axis(msg("Training loss")))
    facts: list[tuple[Text, Any]] = [
        (msg("Layer sizes"), "-".join(map(str, model.layer_sizes))),
        (msg("Weights and biases"), model.weight_count),
        (msg("Labeled rows"), n),
        (msg("Epochs run"), len(losses)),
    ]
    note = (
        msg("With more weights than rows, a network can learn its rows by heart.") if model.weight_count > n else None
    )
    blocks: list[Block] = [
        Chart.of("loss", msg("Loss by epoch"), panel),
        _layer_chart(model.layer_sizes),
        TableBlock.facts("size", msg("Size of the network"), facts, note),
    ]
    return study_report(study, blocks, {"loss_curve": losses, "epochs_run": len(losses)})


def _layer_chart(sizes: Sequence[int]) -> Chart:
    titles = [msg("Input layer"), *[msg("Hidden layer")] * (len(sizes) - 2), msg("Output layer")]
    nodes: list[Node] = []
    layers = []
    for across, (size, title) in enumerate(zip(sizes, titles, strict=True)):
        numbers = list(range(1, size + 1))
        texts = numbers if size <= _MOST_DRAWN else [*numbers[: _MOST_DRAWN - 2], "…", size]
        layers.append(range(len(nodes), len(nodes) + len(texts)))
        nodes += [Node(str(text), across, (len(texts) - 1) / 2 - place, "circle") for place, text in enumerate(texts)]
        heading = Message("{title} ({size})", {"title": title, "size": size})
        nodes.append(Node(heading, across, _MOST_DRAWN / 2 + 0.6, strong=True))
    edges = [Edge(*ends, arrow=False, width=0.5) for pair in pairwise(layers) for ends in product(*pair)]
    return Chart("layers", msg("The layers of the network"), [Panel([Diagram("layers", nodes, edges)])], height_cm=9)


METHOD = Method(
    id="neural_network",
    name=msg("BP neural network"),
    summary=msg(
        "Learns a smooth nonlinear mapping by backpropagation. It needs plenty of rows, and gives no equation."
    ),
    aliases=("MLP", "ANN", "backpropagation", "人工神经网络", "反向传播", "多层感知机"),
    options=Options,
    run=run,
    examples=[Example({**samples.BUILDING_OPTIONS, "hidden_layers": [8], "l2_penalty": 0.01}, samples.BUILDING)],
)
