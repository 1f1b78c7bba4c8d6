string cmd_type
string name
trajectory_msgs/JointTrajectory traj
