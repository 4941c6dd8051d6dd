"""Immutable tables, the rules that give cells a kind, and reading files."""

from mmdesk.tables.snapshot import Column, Kind, Table, new_id, unique_name

__all__ = ["Column", "Kind", "Table", "new_id", "unique_name"]
