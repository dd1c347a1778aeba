"""The result record and its score."""
