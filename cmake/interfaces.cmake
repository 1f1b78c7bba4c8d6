find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(service_msgs QUIET)  # not in Humble

# Generates all of the current project's msg/ and srv/.
macro(generate_interfaces dependency)
  find_package(${dependency} REQUIRED)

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
  rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${dependency})
  ament_export_dependencies(rosidl_default_runtime)
endmacro()
