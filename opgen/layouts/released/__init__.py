"""The one adapter for what release 0.1.0 promised: its template names and variables, and the form of its projects.

Only a project with overrides of those templates, or one that is still in that form, passes through it.
"""
