# PyPI has no tf2_msgs, so the pip build generates the one message that TF travels in.
cmake_minimum_required(VERSION 3.18)
project(tf2_msgs C CXX)

include(../../cmake/interfaces.cmake)
rosidl_generate_interfaces(${PROJECT_NAME} msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
