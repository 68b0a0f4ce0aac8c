"""Strips of columns: for reductions over a run of axes that other dims follow."""
