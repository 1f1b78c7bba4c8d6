"""Drivers, written to each device's own protocol."""
