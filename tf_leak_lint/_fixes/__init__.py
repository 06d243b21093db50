"""Turns plans into edits, with libcst's scopes on the one file that is being fixed."""
