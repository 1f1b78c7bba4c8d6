"""Leader: the leader arm's own gripper does the task. No follower is commanded."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_condition


def generate_launch_description():
    return describe_condition("leader")
