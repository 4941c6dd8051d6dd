"""A hierarchy while it is being built: names and judgments as typed, complete or not."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import full_number, msg
from mmdesk.methods.evaluation.judgments import MOST_ITEMS, check_diagonal, completed, written_judgment
from mmdesk.methods.fields import parse_number
from mmdesk.tables.kinds import cell_text

Sheet = dict[str, dict[str, str]]
"""One expert's judgments under one parent, by row item, then column item, so that they survive a change of items."""


@dataclass
class HierarchyDraft:
    top: str
    children: dict[str, list[str]] = field(default_factory=dict)
    sheets: dict[str, dict[str, Sheet]] = field(default_factory=dict)
    """By parent, then expert."""

    @classmethod
    def of(cls, matrices: Iterable[Mapping[str, Any]], top: str) -> "HierarchyDraft":
        draft = cls(top)
        for entry in matrices:
            parent, items = _text(entry["parent"]), list(map(_text, entry["items"]))
            draft.children.setdefault(parent, items)
            experts = draft.sheets.setdefault(parent, {})
            expert = _text(entry.get("expert")) or str(len(experts) + 1)
            experts[expert] = {}
            draft.fill(parent, expert, items, items, [list(map(_text, cells)) for cells in entry["values"]])
        placed = {item for items in draft.children.values() for item in items}
        draft.top = next((parent for parent in draft.children if parent not in placed), top)
        return draft

    def matrices(self) -> list[dict[str, Any]]:
        return [
            {"parent": parent, "items": list(self.children[parent]), "values": self.cells(parent, expert)}
            | ({"expert": expert} if list(self.experts(parent)) != ["1"] else {})
            for parent in self.under(self.top)
            if self.children.get(parent)
            for expert in self.experts(parent)
        ]

    def experts(self, parent: str) -> dict[str, Sheet]:
        return self.sheets.setdefault(parent, {"1": {}})

    def cells(self, parent: str, expert: str) -> list[list[str]]:
        items, sheet = self.children.get(parent, []), self.experts(parent)[expert]
        return [["1" if row == column else sheet.get(row, {}).get(column, "") for column in items] for row in items]

    def matrix(self, parent: str, expert: str) -> np.ndarray:
        """Raises `InputError` while it is incomplete or faulty."""
        return completed(self.children.get(parent, []), self.cells(parent, expert))

    def under(self, name: str) -> Iterator[str]:
        """The name and everything below it, each once."""
        found, seen = [name], {name}
        for parent in found:
            yield parent
            found += [item for item in self.children.get(parent, ()) if item not in seen]
            seen.update(self.children.get(parent, ()))

    def judge(self, parent: str, expert: str, row: str, column: str, text: str) -> None:
        sheet = self.experts(parent)[expert]
        sheet.setdefault(row, {})[column] = text
        sheet.setdefault(column, {})[row] = _reciprocal(text)

    def fill(self, parent: str, expert: str, rows: list[str], columns: list[str], block: list[list[str]]) -> None:
        """Where the block holds both sides of a pair, both stay as they are, so that a slip is pointed out."""
        given = {
            (row, column): text
            for row, texts in zip(rows, block, strict=False)
            for column, text in zip(columns, texts, strict=False)
            if text
        }
        mirrors = {(column, row): _reciprocal(text) for (row, column), text in given.items()}
        sheet = self.experts(parent)[expert]
        for (row, column), text in (mirrors | given).items():
            sheet.setdefault(row, {})[column] = text

    def paste(
        self, parent: str, expert: str, rows: list[str], columns: list[str], block: list[list[str]], at: tuple[int, int]
    ) -> None:
        """A block with names is placed by them, and brings in any that are new. Any other starts `at` a cell."""
        items, size = self.children.get(parent, []), (len(block), max(map(len, block), default=0))
        if names := rows or columns or ([] if items else [f"C{number + 1}" for number in range(max(size))]):
            rows, columns = rows or names, columns or names
        else:
            top, left = (0, 0) if size == (len(items), len(items)) else at
            rows, columns = items[top:], items[left:]
        if size[0] > len(rows) or size[1] > len(columns):
            message = msg(
                "A block of {rows} × {columns} does not fit here. Add the items first, or copy their names with it.",
                rows=size[0],
                columns=size[1],
            )
            raise InputError(message)
        for row, texts in zip(rows, block, strict=False):
            for column, text in zip(columns, texts, strict=False):
                if row == column:
                    check_diagonal(text, row)
        self.add(parent, [*rows, *columns] if names else [])
        self.fill(parent, expert, rows, columns, block)

    def add(self, parent: str, names: list[str]) -> None:
        items = list(dict.fromkeys([*self.children.get(parent, ()), *names]))
        for name in names:
            if parent in self.under(name):
                raise InputError(msg("“{name}” cannot stand under itself. Choose another name.", name=name))
        if len(items) > MOST_ITEMS:
            raise InputError(msg("A matrix takes 1 to {most} items. Sort them into groups.", most=MOST_ITEMS))
        self.children[parent] = items

    def add_alternatives(self, names: list[str]) -> None:
        """Under every lowest criterion, beside any alternatives that are there already."""
        everything = list(self.under(self.top))
        leaves = [name for name in everything if not self.children.get(name)]
        alternatives = {leaf for leaf in leaves if len(self.parents(leaf)) > 1}
        for name in everything:
            if name not in (*alternatives, *names) and set(self.children.get(name, ())) <= alternatives:
                self.add(name, names)

    def remove(self, parents: list[str], name: str) -> None:
        for parent in parents:
            self.children[parent].remove(name)
        kept = set(self.under(self.top))
        self.children = {parent: items for parent, items in self.children.items() if parent in kept}

    def rename(self, old: str, new: str) -> None:
        """Everywhere, since a name under several parents is one thing."""
        if not new or new in self.under(self.top):
            raise InputError(msg("Choose a name that is not empty and not in use."))

        def name(each: str) -> str:
            return new if each == old else each

        def renamed(sheet: Sheet) -> Sheet:
            return {
                name(row): {name(column): text for column, text in texts.items() if column != new}
                for row, texts in sheet.items()
                if row != new
            }

        self.top = name(self.top)
        self.sheets.pop(new, None)
        self.children = {name(parent): list(map(name, items)) for parent, items in self.children.items()}
        self.sheets = {
            name(parent): {expert: renamed(sheet) for expert, sheet in experts.items()}
            for parent, experts in self.sheets.items()
        }

    def parents(self, name: str) -> list[str]:
        return [parent for parent, items in self.children.items() if name in items]


def _text(value: Any) -> str:
    return cell_text(value) or ""


def _reciprocal(text: str) -> str:
    """Empty for whatever is no positive number."""
    with suppress(InputError):
        if 1e-100 < (value := parse_number(text)) < 1e100:
            written = written_judgment(1 / value)
            return f"1/{full_number(value)}" if isinstance(written, float) and value > 1 else _text(written)
    return ""
