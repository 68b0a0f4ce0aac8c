"""Kernels that the host launches itself, with `<<<>>>`."""
