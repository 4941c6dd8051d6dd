"""The choice of a template, which writes its lines into the form's boxes."""

from contextlib import suppress

from mmdesk.formula import FormulaError, Source
from mmdesk.gui.form.editor import Context, edits
from mmdesk.gui.form.editors.formula import FormulaEditor
from mmdesk.gui.form.editors.simple import ChoiceEditor
from mmdesk.methods.options import Option
from mmdesk.methods.simulation.templates import TEMPLATE_BOXES, TemplateChoice, with_template, without_templates


@edits(TemplateChoice)
class EquationTemplateEditor(ChoiceEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.chooser.activated.connect(self._fill_boxes)

    def _fill_boxes(self) -> None:
        """Lines that the user wrote or changed stay. Going back to no template keeps everything, as a start."""
        if not self.value():
            return
        for editor in self._formula_editors():
            if editor.option.name in TEMPLATE_BOXES:
                own = Source(without_templates(editor.value() or ""), editor.option.name)
                with suppress(FormulaError):
                    editor.set_value(with_template(own, self.value()))

    def _formula_editors(self) -> list[FormulaEditor]:
        """Those of the form that this stands in."""
        form = self.parentWidget()
        while form is not None and not form.findChildren(FormulaEditor):
            form = form.parentWidget()
        return list(form.findChildren(FormulaEditor)) if form else []
