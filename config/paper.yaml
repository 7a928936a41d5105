# Each tracker as its paper has it, for a baseline. docs/algorithms.md lists the few repairs.
/**:
  ros__parameters:
    tracking:
      published: true
      camera_motion: false  # a zoom would otherwise change the registration
    compressive_kalman:
      features: 20
      memory: 0.85
