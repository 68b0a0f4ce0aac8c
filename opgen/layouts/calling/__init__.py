"""What the templates of the callers are given."""
