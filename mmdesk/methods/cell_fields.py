"""Options whose values are cells of the table: a row's name, a node of a network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from mmdesk.methods.fields import Field, as_list
from mmdesk.methods.inputs import Inputs
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text, cell_text
from mmdesk.tables.ordering import sort_order


@dataclass(frozen=True, eq=False, kw_only=True)
class CellName(Field):
    """The method checks that the name exists, since only it knows which rows count."""

    label_option: str = "label"
    """The option whose column names the rows."""
    edge_options: tuple[str, ...] = ()
    """For nodes: the options whose columns hold the two ends of each edge, by default the first two."""

    def parse(self, value: Any, table: Table) -> Any:
        return (cell_text(value) or "").strip()

    def offered(self, options: Mapping[str, Any], table: Table) -> list[str]:
        if not self.edge_options:
            label = options.get(self.label_option)
            names = Inputs(table).all_rows().names(label if label in table else None)
            return names.texts.to_pylist()
        columns = [options.get(option) or name for option, name in zip(self.edge_options, table.names, strict=False)]
        ends = [as_text(table[name].cells).to_pylist() for name in columns if name in table]
        nodes = pa.array(list({cell.strip() for cells in ends for cell in cells if cell}), pa.string())
        return nodes.take(sort_order([nodes], [False])).to_pylist()


@dataclass(frozen=True, eq=False, kw_only=True)
class CellNames(CellName):
    def parse(self, value: Any, table: Table) -> list[str]:
        return list(dict.fromkeys(CellName.parse(self, item, table) for item in as_list(value)))
