"""One module for each kind of change that a plan can ask for."""
