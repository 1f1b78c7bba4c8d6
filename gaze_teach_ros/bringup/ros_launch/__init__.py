"""Only launch files import this, in the system's Python, which may lack our libraries."""

from gaze_teach_ros import resources

resources.use_own_libraries()
