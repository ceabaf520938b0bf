"""The schema as queries see it. Only a migration changes the database; a test keeps the two equal."""
