"""Evaluations on the simulated rig. Only this package compares results with simulator truth."""
