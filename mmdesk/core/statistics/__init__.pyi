from .summary import Summary as Summary
from .summary import bin_edges as bin_edges
from .summary import summarize as summarize
