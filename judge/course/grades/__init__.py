"""From results to grades."""
