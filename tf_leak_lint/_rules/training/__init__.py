"""TFL6xx: training that silently learns the wrong thing."""
