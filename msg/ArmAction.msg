# What a follower was told, after the safety guard. Playing this back moves no arm.
std_msgs/Header header  # when the command was sent
int64 reading_ns        # the stamp of the leader's reading, or the policy's observation, behind it
float64[6] joints       # radians, from waist to wrist_rotate
float64 opening         # of the gripper: 0 is closed, 1 open
string limited_by       # what the guard held back, if anything
