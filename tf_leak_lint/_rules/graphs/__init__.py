"""TFL3xx: graphs that grow."""
