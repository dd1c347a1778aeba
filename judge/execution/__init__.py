"""Executes one case, for the judge, a runner and a notebook."""
