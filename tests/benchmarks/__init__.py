"""Speed as ratios to what a user would pick instead, measured side by side: `python -m tests.benchmarks [NAME...]`."""
