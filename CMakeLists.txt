cmake_minimum_required(VERSION 3.21)
project(gaze_teach_ros)

option(INTERFACES_ONLY "Build the messages alone: setup.py installs the rest" OFF)

include(cmake/interfaces.cmake)
generate_interfaces(std_msgs)

if(NOT INTERFACES_ONLY)
  # The generator has already called ament_python_install_package, which works only once.
  find_package(ament_cmake_python REQUIRED)
  ament_get_python_install_dir(python_dir)
  install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME}
    PATTERN __pycache__ EXCLUDE
    # What an editable pip install leaves in the sources.
    PATTERN msg EXCLUDE PATTERN srv EXCLUDE PATTERN "*.so" EXCLUDE)
  install(PROGRAMS scripts/gaze-teach DESTINATION bin)
  install(PROGRAMS scripts/gaze-teach DESTINATION lib/${PROJECT_NAME})

  # A link, so that `pip install --target libraries` may come before the build or after it.
  set(share "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share/${PROJECT_NAME}")
  install(CODE "file(MAKE_DIRECTORY \"${share}\")
    file(CREATE_LINK \"${CMAKE_CURRENT_SOURCE_DIR}/libraries\" \"${share}/libraries\" SYMBOLIC)")

  # In a prefix of its own, which only our nodes use, it cannot shadow Interbotix's package.
  include(ExternalProject)
  set(fallback "${CMAKE_CURRENT_BINARY_DIR}/fallback")
  ExternalProject_Add(xs_msgs SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/interfaces/interbotix_xs_msgs"
    CMAKE_ARGS -Wno-dev -DBUILD_TESTING=OFF "-DCMAKE_INSTALL_PREFIX=${fallback}"
      "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}")
  install(DIRECTORY "${fallback}" DESTINATION share/${PROJECT_NAME})
endif()
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_package()
