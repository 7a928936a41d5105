"""The world frame: TF, positions with their covariances, and latitude and longitude."""
