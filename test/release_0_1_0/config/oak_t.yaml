# Luxonis OAK-T: 256x192 32FC1 in degrees Celsius, which needs no conversion.
# This undoes the other presets' cropping.
/**:
  ros__parameters:
    thermal:
      stacked: false
      telemetry: false
