"""Files that a step takes in or makes."""

from dataclasses import dataclass, field

from mmdesk.report.outputs import Output


@dataclass(frozen=True)
class MadeFile(Output):
    """A whole file, kept in the project under its bare name."""

    name: str
    content: bytes = field(repr=False)
