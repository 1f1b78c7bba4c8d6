"""Plays one trial's bag through the gaze-distance node, with rosbag2's player."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_replay


def generate_launch_description():
    return describe_replay()
