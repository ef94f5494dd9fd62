"""`playhall dev`: reloading on save, and the playground."""
