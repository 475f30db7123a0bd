"""The kinds of figure that `plot` chooses among."""
