"""What to measure next, by how much it would narrow the answer of a what-if."""
