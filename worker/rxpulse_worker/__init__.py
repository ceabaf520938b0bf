"""Running jobs: under Celery in production, in a child process when embedded."""
