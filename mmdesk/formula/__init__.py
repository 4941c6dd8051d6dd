"""The formula language. It imports only NumPy, so that the window can check as the user types."""
