# All that a detector saw in one image. Empty means that it ran, and saw nothing.

std_msgs/Header header  # that image's; a zero stamp stands for the newest image
Candidate[] candidates
