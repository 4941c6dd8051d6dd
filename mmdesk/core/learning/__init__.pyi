from .metrics import Confusion as Confusion
from .metrics import class_metrics as class_metrics
from .metrics import curves_by_class as curves_by_class
from .metrics import number_metrics as number_metrics
from .roc import Estimate as Estimate
from .roc import RocCurve as RocCurve
from .roc import placements as placements
from .roc import roc_curve as roc_curve
