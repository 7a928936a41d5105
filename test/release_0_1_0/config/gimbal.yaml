# Copy this, and enter your gimbal's joints and limits. Angles are positive to the left and upward.
/**/gimbal_node:
  ros__parameters:
    pan:
      joint: ""          # empty finds the one joint named pan or yaw
      reversed: false    # true if the joint counts to the right
      min_angle: -3.0    # rad
      max_angle: 3.0
      max_rate: 1.5      # rad/s
    tilt:
      joint: ""          # empty finds the one joint named tilt or pitch
      reversed: false    # true if it counts downward, as a URDF joint about +y does
      min_angle: -1.4
      max_angle: 1.4
      max_rate: 1.5
/**/gimbal_watchdog_node:
  ros__parameters:
    timeout: 0.3         # s without a command before the gimbal is stopped
