"""Tensors of one shape: each core takes a stretch of elements, a tile at a time."""
