"""The assignment file."""
