"""Background work. The jobs table is the truth; messages only wake a worker."""
