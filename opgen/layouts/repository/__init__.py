"""What the layouts of one operator's folder in a repository share."""
