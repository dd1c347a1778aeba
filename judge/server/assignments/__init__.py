"""Assignments: their versions, access rules, grades, reports and gradebooks."""
