"""Finds the smallest input on which a submission fails."""
