"""Load for a server: many clients that play one game, and what they measure."""
