"""What the rows and the columns schedule share: both see their tensors as a grid of [batches, rows, columns]."""
