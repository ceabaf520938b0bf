"""Pure mathematics: shares, differences and tests."""
