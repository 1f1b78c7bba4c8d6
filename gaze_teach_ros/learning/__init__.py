"""From recorded bags to trained models. Nothing here needs ROS."""
