"""Helpers with no knowledge of the judge."""
