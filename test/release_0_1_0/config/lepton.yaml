# FLIR Lepton: 160x120 at about 9 Hz, or 160x122 with telemetry. Safe for both.
/**:
  ros__parameters:
    thermal:
      telemetry: true
