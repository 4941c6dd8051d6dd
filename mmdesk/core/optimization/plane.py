"""The geometry of a model in two variables."""

import numpy as np

from mmdesk.core.optimization.linear_model import LinearModel

_FAR = 1e7
_MARGIN = 0.2


def feasible_polygon(model: LinearModel, view: np.ndarray) -> np.ndarray:
    """The corners, as rows, of the feasible part of a view whose rows are its lowest and highest corner."""
    polygon = _corners(view)
    normals = np.vstack([np.eye(2), model.matrix.toarray()])
    lows, highs = np.append(model.low, model.row_low), np.append(model.high, model.row_high)
    for normal, limit in zip(np.vstack([normals, -normals]), np.append(highs, -lows), strict=True):
        if np.isfinite(limit):
            polygon = _cut(polygon, polygon @ normal - limit - 1e-12 * max(1, abs(limit)))
    return polygon


def fitting_view(model: LinearModel, point: np.ndarray) -> np.ndarray:
    """Holds the point and every corner of the feasible region, with room to show where the region is open."""
    reach = _FAR * max(1, np.abs(point).max())
    corners = feasible_polygon(model, np.array([[-reach, -reach], [reach, reach]]))
    near = np.vstack([corners[np.abs(corners).max(axis=1, initial=0) < reach / 2], point])
    low, high = near.min(axis=0), near.max(axis=0)
    extent = np.where(high - low > 1e-6 * np.maximum(1, np.abs(high)), high - low, np.maximum(1, np.abs(high)))
    return np.array([np.maximum(low - _MARGIN * extent, model.low - 0.03 * extent), high + _MARGIN * extent])


def line_across(normal: np.ndarray, level: float, view: np.ndarray) -> np.ndarray:
    """The two ends, as rows, of the line `normal @ x = level` within the view. No rows if it misses."""
    corners = _corners(view)
    heights = corners @ normal - level
    return _crossings(corners, heights)[0][:2]


def vertical_extent(polygon: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A convex polygon as its lowest and highest y over rising x."""
    hair = 1e-6 * np.ptp(polygon[:, 0])
    across = np.unique(polygon[:, 0].clip(polygon[:, 0].min() + hair, polygon[:, 0].max() - hair))
    cuts = [_crossings(polygon, polygon[:, 0] - x)[0][:, 1] if hair else polygon[:, 1] for x in across]
    ends = np.array([(cut.min(), cut.max()) if len(cut) else (np.nan, np.nan) for cut in cuts])
    return across, ends[:, 0], ends[:, 1]


def zero_contour(x: np.ndarray, y: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Where heights on a grid, with a row for each y, pass 0: the ends of a segment in each cell that they cross."""
    nodes = np.stack([*np.meshgrid(x, y), heights], axis=2)
    corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2).reshape(-1, 4, 3)
    above = np.count_nonzero(corners[:, :, 2] > 0, axis=1)
    crossed = corners[(above % 4 > 0) & np.isfinite(corners).all(axis=(1, 2))]
    return np.array([_crossings(cell[:, :2], cell[:, 2])[0][:2] for cell in crossed]).reshape(-1, 2, 2)


def _corners(view: np.ndarray) -> np.ndarray:
    (left, bottom), (right, top) = view
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])


def _crossings(polygon: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the edges pass height 0, and the corner at which each of those edges starts."""
    following, next_heights = np.roll(polygon, -1, axis=0), np.roll(heights, -1)
    edges = np.flatnonzero((heights > 0) != (next_heights > 0))
    shares = heights[edges] / (heights[edges] - next_heights[edges])
    return polygon[edges] + shares[:, None] * (following[edges] - polygon[edges]), edges


def _cut(polygon: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The part whose height is at most 0."""
    crossings, edges = _crossings(polygon, heights)
    kept = np.flatnonzero(heights <= 0)
    return np.vstack([polygon[kept], crossings])[np.argsort(np.concatenate([kept, edges + 0.5]))]
