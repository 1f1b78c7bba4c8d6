"""Tobii Pro Glasses 3: live streams, control API and SD-card recordings."""
