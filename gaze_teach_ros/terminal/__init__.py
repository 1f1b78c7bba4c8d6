"""The operator's terminal: what it shows, and what its keys mean."""
