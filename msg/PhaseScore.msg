# The paper's metric over one phase so far. Both means cover the same frames.
float32 cue_mean_px
float32 effector_mean_px
uint32 frames     # frames in which gaze, cue and end effector were all known
float32 coverage  # their share of the phase
string verdict    # cue, effector or undetermined
