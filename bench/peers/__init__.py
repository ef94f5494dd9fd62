"""The servers that Playhall is timed against."""
