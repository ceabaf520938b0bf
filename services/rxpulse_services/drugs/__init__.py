"""Drug names and per-drug statistics."""
