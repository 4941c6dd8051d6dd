"""Sample data and worked examples, in the user's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import pyarrow as pa
from pyarrow import csv

from mmdesk.i18n import Language, Message, msg, render
from mmdesk.methods.links import substituted
from mmdesk.methods.options import BaseOptions
from mmdesk.report.files import MadeFile
from mmdesk.tables import Table
from mmdesk.tables.kinds import read_values

MADE_UP = msg("This sample data is made up.")


@dataclass(frozen=True)
class Sample:
    """A table in `resources/samples/<file>.csv`, written in English."""

    file: str
    title: Message
    words: Sequence[Message] = ()
    """The column names and cells that are translated."""
    source: Message = MADE_UP

    def glossary(self, language: Language) -> dict[str, str]:
        return {word.template: render(word, language) for word in self.words}

    def table(self, language: Language) -> Table:
        glossary = self.glossary(language)
        # With the header read as a row, every column arrives as text and gets its kind by our own rules.
        raw = csv.read_csv(
            pa.BufferReader(_content(f"{self.file}.csv")), csv.ReadOptions(autogenerate_column_names=True)
        )
        columns = [[glossary.get(cell, cell) for cell in column.to_pylist()] for column in raw.columns]
        return Table.of(read_values(str(name), cells) for name, *cells in columns)


@dataclass(frozen=True)
class SampleFile:
    """A file in `resources/samples/` that an option takes whole."""

    name: str

    def read(self) -> MadeFile:
        return MadeFile(self.name, _content(self.name))


@dataclass(frozen=True)
class Example:
    options: Mapping[str, Any]
    """Columns go by their English names. A `Message` anywhere is translated, and a `Sample` becomes a table."""
    sample: Sample | None = None
    title: Message | None = None
    """Names the example where a method has several."""

    def options_in(self, language: Language, model: type[BaseOptions]) -> dict[str, Any]:
        """The options in that language. Second tables stay `Sample`s."""
        said = substituted(self.options, lambda value: render(value, language) if isinstance(value, Message) else value)
        said = substituted(said, lambda value: value.read() if isinstance(value, SampleFile) else value)
        return model.renamed(said, self.sample.glossary(language)) if self.sample else said

    def load(self, language: Language, model: type[BaseOptions]) -> tuple[Table | None, dict[str, Any]]:
        options = self.options_in(language, model)
        tables = substituted(options, lambda value: value.table(language) if isinstance(value, Sample) else value)
        return self.sample.table(language) if self.sample else None, tables


def _content(file_name: str) -> bytes:
    return (files("mmdesk.resources") / "samples" / file_name).read_bytes()
