"""TFL5xx: input pipelines that silently feed the wrong data."""
