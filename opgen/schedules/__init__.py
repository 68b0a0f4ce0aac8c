"""The ways to run a stage. Each has a folder here and one under `templates/schedules`, and a line in `registry`."""
