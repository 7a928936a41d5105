"""Yun et al.'s compressive time-space Kalman fusion tracker."""
