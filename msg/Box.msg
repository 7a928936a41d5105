# Top-left corner and size. (0, 0) is the outer corner of the first pixel.
float64 x
float64 y
float64 width
float64 height
