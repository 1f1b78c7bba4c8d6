"""The VIVE Pro Eye: the bridge on its Windows PC, and the relay that talks to it. No ROS."""
