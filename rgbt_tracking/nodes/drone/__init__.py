"""The parts of `mavlink_node` that touch a socket or ROS."""
