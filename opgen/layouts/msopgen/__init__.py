"""The layout of the toolkit's msopgen: op_host and op_kernel, which build one operator package."""
