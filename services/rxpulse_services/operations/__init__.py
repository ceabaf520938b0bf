"""Running an installation: backups, diagnosis, health and metrics."""
