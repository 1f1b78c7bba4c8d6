cmake_minimum_required(VERSION 3.21)
project(gaze_teach_ros)

option(INTERFACES_ONLY "Build the messages alone: setup.py installs the rest" OFF)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)
find_package(service_msgs QUIET)  # not in Humble

# The ROS wheels' targets name include folders of the machine that built them.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported_targets)
  get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder IN LISTS folders)
    if(NOT EXISTS "${folder}")
      list(REMOVE_ITEM folders "${folder}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${folders}")
endforeach()

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES std_msgs)

if(NOT INTERFACES_ONLY)
  # The generator has already called ament_python_install_package, which works only once.
  ament_get_python_install_dir(python_dir)
  install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME}
    PATTERN __pycache__ EXCLUDE
    # What an editable pip install leaves in the sources.
    PATTERN msg EXCLUDE PATTERN srv EXCLUDE PATTERN "*.so" EXCLUDE)
  install(PROGRAMS scripts/gaze-teach DESTINATION bin)
  install(PROGRAMS scripts/gaze-teach DESTINATION lib/${PROJECT_NAME})
endif()
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
