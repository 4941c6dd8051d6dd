"""Each method is declared once, in `<family>/<id>.py`, as a `METHOD`. Everything else is derived from that."""

from mmdesk.methods.declaration import Family, Method, Variant
from mmdesk.methods.examples import Example, Sample
from mmdesk.methods.inputs import Inputs, RowNames, Rows
from mmdesk.methods.options import BaseOptions

__all__ = ["BaseOptions", "Example", "Family", "Inputs", "Method", "RowNames", "Rows", "Sample", "Variant"]
