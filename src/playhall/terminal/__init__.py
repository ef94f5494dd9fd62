"""`playhall play`: the hall in a terminal."""
