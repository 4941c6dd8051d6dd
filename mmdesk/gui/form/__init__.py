"""The form of a method, made from its options."""
