"""The mathematics: typed functions on arrays. Each family loads lazily, so the window never imports SciPy."""
