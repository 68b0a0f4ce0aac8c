"""Sorts and top-k along the last axis."""
