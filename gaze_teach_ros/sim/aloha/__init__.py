"""A simulated ALOHA. Only `xs_sdk`, `realsense`, `link` and `performer` import ROS."""
