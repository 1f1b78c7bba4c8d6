"""The graph of each condition as data, and the two ways to start it."""
