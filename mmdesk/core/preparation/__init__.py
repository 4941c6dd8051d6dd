"""Filling, fencing, coding and interpolating columns, and summaries that can be merged."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
