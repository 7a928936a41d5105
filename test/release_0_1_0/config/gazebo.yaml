# Gazebo's thermal camera: mono16 in hundredths of a kelvin. Bridge /clock as well.
/**:
  ros__parameters:
    use_sim_time: true
    clock:
      measure: false  # both cameras stamp with the simulator's clock
