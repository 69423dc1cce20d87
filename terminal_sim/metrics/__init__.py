"""The visit table, and every measure that derives from it."""
