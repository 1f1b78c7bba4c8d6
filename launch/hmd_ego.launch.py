"""HMD-Ego: the participant sees their own point of view, through the headset's camera."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_condition


def generate_launch_description():
    return describe_condition("hmd_ego")
