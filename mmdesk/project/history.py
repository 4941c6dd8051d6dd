"""The one door through which a project changes, and the way back."""

from dataclasses import dataclass, field

from mmdesk.i18n import Message
from mmdesk.project.model import Project


@dataclass(frozen=True)
class Change:
    label: Message
    other_side: Project
    """The project before the change, or after it once it is undone."""


@dataclass
class History:
    """Projects share all that a change left alone, so keeping every one of them is cheap."""

    project: Project = field(default_factory=Project)
    done: list[Change] = field(default_factory=list)
    undone: list[Change] = field(default_factory=list)

    def commit(self, label: Message, project: Project) -> None:
        self.done.append(Change(label, self.project))
        self.undone.clear()
        self.project = project

    def undo(self) -> None:
        self._step(self.done, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.done)

    def _step(self, source: list[Change], target: list[Change]) -> None:
        if source:
            change = source.pop()
            target.append(Change(change.label, self.project))
            self.project = change.other_side
