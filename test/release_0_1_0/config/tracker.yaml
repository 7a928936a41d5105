# The settings that most rigs touch, at their defaults. Copy this file and change what you need.
# docs/reference.md lists them all. `rgbt track --config` reads the same file.
/**/tracker_node:
  ros__parameters:
    # graph_struck holds targets better; compressive_kalman takes less CPU.
    algorithm: graph_struck

    # Start on this box (x, y, width, height) in the first pair, instead of waiting for
    # start_track or a click.
    # initial_box: [300, 200, 40, 90]

    # Bearings need a CameraInfo or this horizontal field of view, in degrees. 0 is unknown.
    field_of_view: 0.0

    # target/pose needs a range, from depth/image or from this height in metres. 0 is unknown.
    target_height: 0.0

    # auto reads the raw topics where they exist. Choose compressed for cameras across a network.
    transport: auto

    # nearest copes with unequal rates, clock offsets and a silent camera.
    # exact and approximate are message_filters' policies.
    sync: nearest

    # Set to false under a lifecycle manager.
    autostart: true
