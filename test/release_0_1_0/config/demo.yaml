# The person in the simulated street's first frame.
/**/tracker_node:
  ros__parameters:
    initial_box: [87, 223, 40, 96]
    target_height: 1.7
