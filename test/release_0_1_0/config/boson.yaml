# FLIR Boson: 640x512 or 320x256, or two rows more with telemetry. Safe for all of them.
# Prefer the driver's 16-bit output to a palette.
/**:
  ros__parameters:
    thermal:
      telemetry: true
