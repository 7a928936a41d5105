# One target at one moment.

uint8 TRACKING=0  # seen in this frame
uint8 COASTING=1  # unseen; the box is predicted
uint8 LOST=2      # searching; the box is the last estimate

uint32 id               # from 1, never reused
uint8 state
Box box                 # pixels of the image as published, not rectified
float64 confidence      # 0 to 1
float64 color_weight    # the cameras' weights in use; they sum to 1
float64 thermal_weight
float64 velocity_x      # px/s, to the right
float64 velocity_y      # px/s, downward

bool bearing_valid      # only for a fresh sighting, and with a CameraInfo or field of view
float64 azimuth         # rad, positive to the left
float64 elevation       # rad, positive upward
float64 azimuth_rate    # rad/s, relative to the camera
float64 elevation_rate  # rad/s

bool range_valid        # also needs a depth image or target_height, and no jump
float64 range           # m, along the ray
geometry_msgs/Point position  # m, in the optical frame; needs both flags
