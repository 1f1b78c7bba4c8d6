"""Checks that a condition could start, and says how to cure what would stop it.

No check moves an arm, changes a device's settings or writes to the study.
"""
