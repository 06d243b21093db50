"""Command lines. An option's default is the best guess at its value."""
