"""Lessons, advice on faults and teaching comments, in each language."""
