"""The three points and the two phase marks of each trial: proposed, corrected and stored."""
