"""The one error that users are meant to see."""

from typing import Any

from mmdesk.i18n import Message


class InputError(Exception):
    """Input that the user must change. The message names the cause and says what to do."""

    def __init__(self, message: Message, field: str | None = None, remedy: Any = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        """The option to blame, so that the form can show the message beside it."""
        self.remedy = remedy
        """A `report.blocks.Remedy` that the form offers as a link."""

    def __str__(self) -> str:
        return str(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, (self.message, self.field, self.remedy)
