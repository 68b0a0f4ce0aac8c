"""The Python reference of the tiling math, and the invariants that any tiling must keep."""
