from .summaries import Aggregated as Aggregated
from .summaries import Trend as Trend
from .summaries import aggregate as aggregate
from .summaries import density_curve as density_curve
from .summaries import fit_trend as fit_trend
from .terrain import Terrain as Terrain
from .terrain import terrain as terrain
