# scale 1.0000, rotation -0.00 degrees, shift 10.0, 5.0 px (thermal to colour)
# error 0.0 colour px; 3 point pairs agree
/**:
  ros__parameters:
    registration:
      homography: [1.000000, 0.000000, 10.000000, -0.000000, 1.000000, 5.000000, 0.000000, 0.000000, 1.000000]
      image_sizes: [320.0, 240.0, 320.0, 240.0]
