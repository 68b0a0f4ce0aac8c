"""The skeletons that see their tensors as [batches, rows, columns]: `rows`, `long_rows` and `columns`."""
