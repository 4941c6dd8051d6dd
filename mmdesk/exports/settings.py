"""What an export is told besides its content."""

from dataclasses import dataclass
from typing import Literal

from mmdesk.report import Style

DEFAULT_DPI = 300
TEXT_WIDTH_CM = 16.0
Preset = Literal["cumcm", "mcm"]


@dataclass(frozen=True)
class Settings:
    style: Style
    preset: Preset | None = None
    """The contest whose paper format is followed; None takes the one that suits the language."""
    picture: str = "png"
    dpi: int = DEFAULT_DPI

    @property
    def is_mcm(self) -> bool:
        return self.preset == "mcm" if self.preset else self.style.language == "en"
