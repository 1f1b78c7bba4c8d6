"""Moving arms safely. Nothing here imports ROS."""
