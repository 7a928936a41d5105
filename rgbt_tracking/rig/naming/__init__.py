"""What the cameras' topics are called, and which camera a name stands for."""
