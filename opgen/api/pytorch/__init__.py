"""A project's operators in PyTorch, on the CPU model. Only this package needs torch."""
