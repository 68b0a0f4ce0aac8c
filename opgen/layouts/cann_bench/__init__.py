"""A submission to cann-bench, the vendor's operator benchmark."""
