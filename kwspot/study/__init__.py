"""A study's folder, its SQLite file, and the tables that go in and out."""
