"""What the commands read from, and show in, a terminal."""
