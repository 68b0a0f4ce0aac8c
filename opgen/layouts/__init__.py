"""Where a project's files go, and how they are built and called."""
