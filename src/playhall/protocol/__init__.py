"""Every request and event, defined once for the server, its clients and the bus."""
