"""Turns the plans of a whole project into new file contents."""
