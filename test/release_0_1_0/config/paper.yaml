# The two trackers as their papers describe them, without the additions of the tracking layer.
# The repairs that the papers need in order to work stay on: see docs/algorithms.md.
/**:
  ros__parameters:
    tracking:
      camera_motion: false
      velocity: false
      camera_weights: paper
      size: scale
      likelihood: false
      parallax: false
      loss_detection: false
      wide_search: false
      look_alikes: false
      lesson_interval: 1
    graph_struck:
      graph_interval: 1
    compressive_kalman:
      features: 20
      memory: 0.85
