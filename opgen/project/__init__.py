"""The only part of opgen that writes a project's files: the update plan, the `.opgen/` state, and safe writes."""
