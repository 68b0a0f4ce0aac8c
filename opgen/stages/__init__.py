"""How the tensors of a formula line up, whichever schedule runs it."""
