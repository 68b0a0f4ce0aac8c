"""Lessons, explanations and teaching comments, in each language."""
