"""Results from recorded bags."""
