"""The brief: a few pages on one drug or several, and the sentences that open it."""
