"""Formulas over the rows of a table: the model language with texts, dates, empty cells and aggregates added."""
