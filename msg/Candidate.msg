# Something that a detector saw.

Box box        # in the pixels of the tracks' image
float64 score  # 0 to 1
