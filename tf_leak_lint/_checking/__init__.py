"""Checks files: evaluates them, asks the rules, and applies the settings to what they find."""
