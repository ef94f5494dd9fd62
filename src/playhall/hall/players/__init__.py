"""Who players are, and what is on record of them."""
