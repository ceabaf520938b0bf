"""The learned reader: side effects, course, switches, topics and doses. Start at `reader`."""
