"""The only part of opgen that writes a project's files: the update plan, merging, `.opgen/` and safe writes."""
