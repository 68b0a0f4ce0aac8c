"""Where the files of a project go, and how they are built and called. Each layout has a line in `registry`."""
