"""Writing files and folders so that no kill, full disk or second command damages them."""
