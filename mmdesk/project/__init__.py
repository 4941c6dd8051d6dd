"""A project is tables and steps. It is immutable: an operation makes a new one, and undo returns to the old."""
