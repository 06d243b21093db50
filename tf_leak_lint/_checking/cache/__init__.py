"""Keeps lowered files and reports from run to run."""
