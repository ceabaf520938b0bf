"""Early warning of a fall in sentiment or a rising side effect."""
