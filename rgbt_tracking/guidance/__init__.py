"""How to point a gimbal at a target, and lead a robot after it."""
