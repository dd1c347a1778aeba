"""The files that students uploaded."""
