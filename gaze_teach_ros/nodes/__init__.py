"""One thin rclpy node a file."""
