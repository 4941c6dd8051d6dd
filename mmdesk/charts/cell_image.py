"""The picture of a matrix, made at the resolution at which it is drawn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox, IdentityTransform

_PIXELS_AT_ONCE = 200_000


class CellImage(AxesImage):
    """`imshow` colors every cell and then picks one for each pixel. This picks first, so the size does not matter."""

    def __init__(self, axes: Any, cells: np.ndarray, cmap: str, vmin: float, vmax: float) -> None:
        super().__init__(axes, cmap=cmap, interpolation="nearest")
        self._cells = cells
        self.set_data(cells[:1, :1])  # Matplotlib draws no image that has no data, and would copy them all.
        self.set_clim(vmin, vmax)
        self.set_extent((-0.5, cells.shape[1] - 0.5, cells.shape[0] - 0.5, -0.5))
        self.set_clip_box(axes.bbox)

    def make_image(self, renderer: Any, magnification: float = 1.0, unsampled: bool = False) -> Any:
        shown = Bbox.intersection(self.get_window_extent(renderer), self.get_clip_box() or Bbox.null())
        if shown is None:
            return None, 0, 0, None
        left, bottom, right, top = np.floor(np.multiply(shown.extents, magnification) + 0.5)
        if right <= left or top <= bottom:
            return None, 0, 0, None
        columns, across = self._cells_under((np.arange(left, right) + 0.5) / magnification, 0)
        rows, up = self._cells_under((np.arange(bottom, top) + 0.5) / magnification, 1)
        colors = self.to_rgba(np.ma.masked_invalid(self._cells[np.ix_(rows, columns)]), bytes=True)
        pixels = colors.take(across, axis=1).take(up, axis=0)
        return pixels, left / magnification, bottom / magnification, IdentityTransform()

    def draw_in_bands(self, renderer: Any) -> Iterator[None]:
        whole = self.get_clip_box()
        assert whole is not None
        left, bottom, right, top = np.floor(np.add(whole.extents, 0.5))
        height = max(1, _PIXELS_AT_ONCE // max(1, right - left))
        for low in np.arange(bottom, top, height):
            self.set_clip_box(Bbox.from_extents(left, low, right, min(low + height, top)))
            self.draw(renderer)
            self.set_clip_box(whole)
            yield

    def _cells_under(self, centers: np.ndarray, coordinate: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns (0) or rows (1) that these pixels show, and which of them each pixel does."""
        places = self.get_transform().inverted().transform(np.c_[centers, centers])[:, coordinate]
        indices = np.floor(places + 0.5).clip(0, self._cells.shape[1 - coordinate] - 1).astype(int)
        return np.unique(indices, return_inverse=True)
