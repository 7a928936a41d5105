"""A MAVLink camera that tracks and steers. Messages in, messages out: no ROS, and no sockets."""
