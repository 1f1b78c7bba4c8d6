"""Tobii Pro Glasses 2, through the optional `tobiiglassesctrl` library."""
