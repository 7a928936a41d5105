"""What every node needs in order to run: its process, parameters, clock and log."""
