"""What a method declares about itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message
from mmdesk.methods.examples import Example
from mmdesk.methods.inputs import Inputs
from mmdesk.methods.options import BaseOptions
from mmdesk.report import Report
from mmdesk.tables import Table


@dataclass(frozen=True)
class Family:
    """A branch of the method tree, declared as `FAMILY` in the family's `__init__.py`."""

    name: Message
    icon: str
    """A qtawesome name."""
    order: int
    methods: Sequence[str] = ()
    """Ids in the order that the tree shows them. Any others follow."""


@dataclass(frozen=True)
class Variant:
    """A setting of a method that users look for by its own name, and that the tree lists by itself."""

    name: Message
    options: Mapping[str, Any]
    icon: str


@dataclass(frozen=True)
class Method:
    id: str
    name: Message
    summary: Message
    """Two lines on when to use it."""
    aliases: Sequence[str]
    options: type[BaseOptions]
    run: Callable[[Inputs, Any, Progress], Report]
    examples: Sequence[Example]
    """The first is the one behind the Example button and `--example`."""
    table: Literal["required", "optional", "none"] = "required"
    reads_every_column: bool = False
    """For table steps, whose result holds columns that no option names."""
    is_table_step: bool = False
    """Its table or columns go into the project as soon as it has run."""
    variants: Sequence[Variant] = ()
    rank_variants: Callable[[Table], Sequence[Variant]] | None = None
    """The variants that suit the selected columns, best first."""

    @property
    def family(self) -> str:
        return self.run.__module__.split(".")[2]

    def examples_for(self, options: Mapping[str, Any]) -> Sequence[Example]:
        """The examples of the variant that these options select, or else all."""
        for variant in self.variants:
            if variant.options.items() <= options.items():
                fitting = [example for example in self.examples if variant.options.items() <= example.options.items()]
                return fitting or self.examples
        return self.examples

    def columns_read(self, options: Mapping[str, Any], table: Table) -> list[str]:
        """The names that these options need. Some may be missing from the table."""
        named = self.options.columns_named(options, table.names)
        return list(dict.fromkeys([*table.names, *named] if self.reads_every_column else named))
