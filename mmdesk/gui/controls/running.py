"""Runs steps in the engine, and records their results."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from mmdesk.errors import InputError
from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.i18n import Text, msg
from mmdesk.methods.catalog import find_method
from mmdesk.project import freshness, runs
from mmdesk.project.model import Step, title_of
from mmdesk.report import Report


class Running(QObject):
    refused = Signal(object, object)
    """The step, and the `InputError` that its form should show."""
    finished = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session

    def run(self, step: Step) -> None:
        """Brings what the step reads up to date first, so that a fresh result never rests on an old one."""
        self._update(freshness.update_order(self._session.project, before=step), [], lambda: self._run(step))

    def update_all(self) -> None:
        self._session.flush_requested.emit()
        if self._session.runs.current is None:
            self._update(freshness.update_order(self._session.project), [], lambda: None)

    def _run(self, step: Step) -> None:
        def fail(error: Exception) -> None:
            if isinstance(error, InputError):
                self.refused.emit(step, error)
            else:
                self._session.failed.emit(error)

        def show() -> None:
            if self._session.project.item(step.id):
                self.finished.emit(step.id)
                self._session.show_item(step.id)

        try:
            self._submit(runs.plan_run(self._session.project, step), show, fail)
        except InputError as error:
            fail(error)

    def _update(self, step_ids: list[str], refusals: list[InputError], then: Callable[[], Any]) -> None:
        while step_ids:
            step_id = step_ids.pop(0)
            try:
                plan = runs.plan_update(self._session.project, step_id)
            except InputError as error:
                refusals.append(runs.refusal_of(self._session.project.steps[step_id], error))
                continue
            if plan is not None:
                self._update_one(plan, refusals, lambda: self._update(step_ids, refusals, then))
                return
        if refusals:
            self._session.failed.emit(runs.combined(refusals))
        else:
            then()

    def _update_one(self, plan: runs.Plan, refusals: list[InputError], go_on: Callable[[], None]) -> None:
        def fail(error: Exception) -> None:
            if isinstance(error, InputError):
                refusals.append(runs.refusal_of(plan.step, error))
                go_on()
            else:
                self._session.failed.emit(error)

        self._submit(plan, go_on, fail)

    def _submit(self, plan: runs.Plan, then: Callable[[], None], fail: Callable[[Exception], None]) -> None:
        is_rerun = plan.step.id in self._session.project.steps
        name: Text = title_of(plan.step) if is_rerun else find_method(plan.step.method_id).name

        def done(report: Report) -> None:
            was_deleted = is_rerun and plan.step.id not in self._session.project.steps
            if not was_deleted:
                self._session.commit(msg("Run {name}", name=name), runs.record, plan, report)
            then()

        self._session.runs.submit(Job(runs.perform, (plan.request,), done, fail, msg("Running {name}", name=name)))
