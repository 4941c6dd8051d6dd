"""An offline workbench for mathematical modeling. Scripts use `run`, `read`, `export` and `InputError`."""

import lazy_loader

# Loaded on first use, so that the window paints before NumPy and Arrow are imported.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
