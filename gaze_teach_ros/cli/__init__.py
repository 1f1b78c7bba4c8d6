"""The gaze-teach command."""
