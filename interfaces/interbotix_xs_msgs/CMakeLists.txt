# Types match on the wire by package name, so these cannot be part of the main project.
cmake_minimum_required(VERSION 3.21)
project(interbotix_xs_msgs)

include(../../cmake/interfaces.cmake)
generate_interfaces(trajectory_msgs)
ament_package()
