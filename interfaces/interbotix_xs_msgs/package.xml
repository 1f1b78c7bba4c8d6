<?xml version="1.0"?>
<package format="3">
  <name>interbotix_xs_msgs</name>
  <version>0.0.0</version>
  <description>The xs_sdk wire format, for machines without Interbotix's own package.</description>
  <maintainer email="maintainers@example.org">gaze_teach_ros maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>trajectory_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
