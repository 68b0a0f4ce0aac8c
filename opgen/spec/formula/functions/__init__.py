"""What a formula can call. `spellings` is the table of names, and the other modules make the nodes."""
