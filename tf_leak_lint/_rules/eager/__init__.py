"""TFL4xx: eager execution and gradient tapes."""
