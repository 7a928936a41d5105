"""The ROS side of `rgbt doctor`, `rgbt play` and `rgbt record`."""
