"""Clock mapping, pairing of gaze with frames, and the distance metric."""
