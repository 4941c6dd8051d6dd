"""What is wrong with the judgments of a hierarchy, and the revisions that would cure it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Inputs
from mmdesk.methods.evaluation.hierarchy import Comparison, Hierarchy
from mmdesk.methods.evaluation.judgments import judgment_text, shown_name, written_judgment
from mmdesk.report.blocks import Remedy

_MOST_OF_A_KIND = 10


def warn_of_judgments(inputs: Inputs, hierarchy: Hierarchy) -> None:
    worst = hierarchy.least_consistent
    faults: dict[str, dict[str, Message]] = {}
    for parent in sorted(hierarchy.comparisons, key=lambda parent: parent != worst):
        for code, text in _faults(parent, hierarchy.comparisons[parent], is_worst=parent == worst):
            faults.setdefault(code, {})[parent] = text
    for code, by_parent in faults.items():
        parents = list(by_parent)
        for parent in parents[:_MOST_OF_A_KIND]:
            has_remedy = code == "inconsistent_matrix" and parent == worst
            inputs.warn(code, by_parent[parent], _revision_remedy(inputs, hierarchy) if has_remedy else None)
        if others := parents[_MOST_OF_A_KIND:]:
            inputs.warn(code, msg("The same is true under {parents}.", parents=listing(others)))
    for level, check in enumerate(hierarchy.level_checks()):
        if not check.passes and len(hierarchy.parents_on(level)) > 1:
            text = msg("The total ordering fails its check on level {level} (CR = {cr}).", level=level + 1, cr=check.cr)
            inputs.warn("inconsistent_hierarchy", text)


def revision_sentence(comparison: Comparison) -> Message | None:
    if not comparison.revisions:
        return None
    changes = [
        msg(
            "“{row}” over “{column}” from {current} to {suggested}",
            row=comparison.items[revision.row],
            column=comparison.items[revision.column],
            current=judgment_text(revision.current),
            suggested=judgment_text(revision.suggested),
        )
        for revision in comparison.revisions
    ]
    cr = comparison.revisions[-1].cr
    still_failing = None if cr < core.CR_LIMIT else msg("That is still too high, so go over all the judgments.")
    return sentences(msg("Change {changes} and CR falls to {cr}.", changes=changes, cr=cr), still_failing)


def _faults(parent: str, comparison: Comparison, *, is_worst: bool) -> Iterator[tuple[str, Message]]:
    """Each with its code. The revisions of the worst matrix are in the reading already."""
    name = shown_name(parent)
    if not comparison.check.passes:
        text = msg(
            "The judgments under “{parent}” contradict one another (CR = {cr}).", parent=name, cr=comparison.check.cr
        )
        yield "inconsistent_matrix", text if is_worst else sentences(text, revision_sentence(comparison))
    if failing := [expert for expert, check in comparison.expert_checks.items() if not check.passes]:
        text = msg(
            "Under “{parent}”, these experts' own judgments fail the consistency check: {experts}. Ask them again.",
            parent=name,
            experts=listing(failing),
        )
        yield "inconsistent_expert", text
    if (largest := max(matrix.max() for matrix in comparison.experts.values())) > 9 + 1e-9:
        text = msg(
            "A judgment of {value} under “{parent}” is beyond the 1 to 9 scale that RI assumes.",
            value=largest,
            parent=name,
        )
        yield "outside_scale", text
    if (count := len(comparison.items)) > 9:
        text = msg("{count} items under “{parent}” are too many to compare well. Group them.", count=count, parent=name)
        yield "large_matrix", text


class _RevisedOptions(Mapping[str, Any]):
    """The option `matrices`, kept as arrays until it is read: as lists, a large one would stall the window."""

    def __init__(self) -> None:
        self._stacks: list[tuple[str, list[str], list[str], np.ndarray]] = []

    def add(self, parent: str, comparison: Comparison) -> None:
        stack = np.array(list(comparison.experts.values()))
        for revision in comparison.revisions:
            stack[:, revision.row, revision.column] = revision.suggested
            stack[:, revision.column, revision.row] = 1 / revision.suggested
        self._stacks.append((parent, comparison.items, list(comparison.experts), stack))

    def __getitem__(self, option: str) -> list[dict[str, Any]]:
        if option != "matrices":
            raise KeyError(option)
        entries = []
        for parent, items, experts, stack in self._stacks:
            for expert, matrix in zip(experts, stack.tolist(), strict=True):
                values = [list(map(written_judgment, cells)) for cells in matrix]
                named = {"expert": expert} if len(experts) > 1 else {}
                entries.append({"parent": parent, "items": items, "values": values, **named})
        return entries

    def __iter__(self) -> Iterator[str]:
        yield "matrices"

    def __len__(self) -> int:
        return 1


def _revision_remedy(inputs: Inputs, hierarchy: Hierarchy) -> Remedy | None:
    """One button makes every matrix's revisions, for each of its experts."""
    count = sum(bool(each.revisions) for each in hierarchy.comparisons.values())
    if not count:
        return None
    options = _RevisedOptions()
    for parent, comparison in hierarchy.comparisons.items():
        options.add(inputs.say(shown_name(parent)), comparison)
    label = msg("Apply the revision") if count == 1 else msg("Revise all {count} matrices", count=count)
    return Remedy(label, "ahp", options)
