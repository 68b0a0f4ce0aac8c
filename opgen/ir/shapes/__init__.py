"""What a spec can say about shapes and calls."""
