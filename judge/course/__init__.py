"""Grading a class: downloads, rosters, the grading policy, gradebooks and the class report."""
