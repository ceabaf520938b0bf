"""Text as numbers: n-grams, word pieces and word vectors."""
