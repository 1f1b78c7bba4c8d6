"""Runs trained policies on ALOHA, with live gaze, and records each rollout."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_policy


def generate_launch_description():
    return describe_policy()
