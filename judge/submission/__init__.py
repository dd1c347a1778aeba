"""Reads a learner's files into cells. This package only searches text; a runner parses and runs it."""
