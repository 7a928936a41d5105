# InfiRay and Topdon USB cameras: 256x384 YUYV, a picture above 16-bit data.
# Have the driver publish the YUYV unconverted (usb_cam: pixel_format yuyv), or only the
# 8-bit picture survives.
/**:
  ros__parameters:
    thermal:
      stacked: true
