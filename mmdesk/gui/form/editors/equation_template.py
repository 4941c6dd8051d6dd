"""The choice of a template, which writes its lines into the form's boxes."""

from contextlib import suppress

from mmdesk.formula import FormulaError, Source
from mmdesk.gui.form.editor import Context, edits
from mmdesk.gui.form.editors.formula import FormulaEditor
from mmdesk.gui.form.editors.simple import ChoiceEditor
from mmdesk.methods.options import Option
from mmdesk.methods.simulation.templates import TEMPLATE_BOXES, TemplateChoice, with_template, without_templates


@edits(TemplateChoice)
class TemplateEditor(ChoiceEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.chooser.activated.connect(self._fill_boxes)

    def _fill_boxes(self) -> None:
        """Lines that the user wrote or changed stay. Going back to no template keeps everything, as a start."""
        form = self.parentWidget()
        while form is not None and not form.findChildren(FormulaEditor):
            form = form.parentWidget()
        for editor in form.findChildren(FormulaEditor) if form and self.value() else ():
            if editor.option.name in TEMPLATE_BOXES:
                own = Source(without_templates(editor.value() or ""), editor.option.name)
                with suppress(FormulaError):
                    editor.set_value(with_template(own, self.value()))
