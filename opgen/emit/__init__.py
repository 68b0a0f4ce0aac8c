"""From plans to the text of a project's files. Python decides, and the templates lay out."""
