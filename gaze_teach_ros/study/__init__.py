"""The protocol, the trial state machine, the journal and the study folder."""
