"""What a review is, when two are the same, and how they are stored and listed."""
