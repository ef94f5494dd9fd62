"""Rooms, seats, picks, votes, pairing and ratings, with no I/O."""
