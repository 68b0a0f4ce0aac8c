"""Tiles of rows: for reductions over the last dims, and for inputs that have one value for each row or column."""
