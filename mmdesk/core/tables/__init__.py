"""Which cells count as equal, and what follows from that: matching, shifting and splitting rows."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
