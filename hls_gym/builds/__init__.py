"""What the commands that work on a user's own build share: settings, checked runs, timing and results."""
