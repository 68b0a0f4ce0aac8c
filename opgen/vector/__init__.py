"""From elementwise work to vector calls, UB buffers and barriers."""
