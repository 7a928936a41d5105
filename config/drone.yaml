# Copy this, and enter your drone's own figures.
/**:
  ros__parameters:
    world.frame: map       # east-north-up, with z = 0 at the height of home
/**/tracker_node:
  ros__parameters:
    # field_of_view: 55.0  # degrees across; needed unless the driver publishes CameraInfo
    world:
      ground: true         # targets stand on level ground, at the height of home
      ground_error: 2.0    # m; how far the terrain departs from that
      position_error: 0.5  # m
      angle_error: 1.5     # degrees; the compass's error and the gimbal's
/**/mavlink_node:
  ros__parameters:
    click_delay: 0.2       # s; the video's delay, plus the command's
    steer: true            # false for a camera without a gimbal
    video:
      url: ""              # such as rtsp://192.168.144.20:8554/color
