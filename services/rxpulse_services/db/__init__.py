"""Tables, connections and the few places where SQLite and Postgres differ."""
