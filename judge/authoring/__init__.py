"""Tools for problem authors: scaffolding, verification and handouts."""
