"""Runs any importable function in a warm child process, with progress, stop and crash recovery."""
