"""A Glasses 3 recording unit, emulated at the wire."""
