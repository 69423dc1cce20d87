"""The visit table, and every measure derived from it."""
