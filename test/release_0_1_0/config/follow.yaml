# Follow one person.
/**/tracker_node:
  ros__parameters:
    target_height: 1.7   # m; gives the range where depth/image does not
/**/detections_node:
  ros__parameters:
    classes: "person"    # as the detector spells it in class_id
    max_targets: 1
