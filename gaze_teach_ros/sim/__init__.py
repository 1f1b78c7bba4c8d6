"""Stand-ins for the hardware and the people. No product node imports this."""
