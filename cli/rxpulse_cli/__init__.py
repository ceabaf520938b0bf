"""The `rxpulse` command. Commands import the services only when they run, so `--help` is instant."""
