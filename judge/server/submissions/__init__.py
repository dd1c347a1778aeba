"""Submissions: storing, queueing, judging and regrading them."""
