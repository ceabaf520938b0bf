"""Reading, importing and scoring the files that users hold."""
