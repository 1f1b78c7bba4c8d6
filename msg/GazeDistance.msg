# One message a scene frame, with that frame's stamp.
std_msgs/Header header
string phase  # idle, pick, place or done
ImagePoint gaze
ImagePoint target
ImagePoint destination
ImagePoint effector
float32 cue_distance_px       # gaze to the target (pick) or the destination (place); NaN if unknown
float32 effector_distance_px
int64 grasp_ns                # host time; 0 until it is known
int64 release_ns
PhaseScore pick
PhaseScore place
