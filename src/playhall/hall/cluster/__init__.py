"""Several halls as one. PostgreSQL says who owns what, and the bus carries the rest."""
