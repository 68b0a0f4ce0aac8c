"""Scatters and segment sums, in which each core owns tiles of the target."""
