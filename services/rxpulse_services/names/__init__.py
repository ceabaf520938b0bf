"""Which drug a name stands for."""
