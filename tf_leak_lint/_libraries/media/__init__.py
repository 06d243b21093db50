"""Libraries that hand a program each frame of video or sound."""
