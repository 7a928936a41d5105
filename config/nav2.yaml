# Follow the person that lock_on picks, and start on nobody unasked.
/**/tracker_node:
  ros__parameters:
    target_height: 1.7   # m; gives the range where depth/image does not
    target_speed: 3.0    # m/s; whoever would have had to move faster is someone else
/**/detections_node:
  ros__parameters:
    classes: "person"    # as the detector spells it
    max_targets: 0
/**/follow_node:
  ros__parameters:
    action: auto
