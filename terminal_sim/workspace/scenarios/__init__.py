"""A study's scenario files, as the page lists, checks and edits them."""
