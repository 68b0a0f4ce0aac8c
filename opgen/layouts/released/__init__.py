"""The adapter for the templates and projects of release 0.1.0."""
