"""Chart descriptions to Matplotlib figures, and formulas to pictures."""
