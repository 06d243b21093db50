"""Toolkits for windows and widgets."""
