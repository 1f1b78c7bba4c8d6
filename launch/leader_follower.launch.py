"""Leader-Follower: teleoperation. Start Interbotix's xs_sdk nodes first, and leave them running."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_condition


def generate_launch_description():
    return describe_condition("leader_follower")
