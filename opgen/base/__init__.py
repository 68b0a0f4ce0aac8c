"""What every other package uses: errors, text, files, languages, progress, and an operator's signature."""
