# Every target at one moment. A lost target stays until it is stopped.

uint8 HEALTH_OK=0
uint8 HEALTH_ABSENT=1
uint8 HEALTH_DARK=2
uint8 HEALTH_SATURATED=3
uint8 HEALTH_FLAT=4
uint8 HEALTH_NOISY=5
uint8 HEALTH_FROZEN=6
uint8 HEALTH_MISALIGNED=7

std_msgs/Header header  # the colour camera's clock and frame; the thermal's on a rig without one
Track[] tracks
uint32 primary_id       # the target that pose and gimbal follow; 0 for none
uint32 image_width      # the image that the boxes are in
uint32 image_height
uint8 color_health
uint8 thermal_health
