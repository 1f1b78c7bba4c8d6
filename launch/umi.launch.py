"""UMI: ALOHA's gripper held in the hand, with eye-tracking glasses."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_condition


def generate_launch_description():
    return describe_condition("umi")
