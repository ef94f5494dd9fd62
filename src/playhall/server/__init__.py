"""The ASGI app and its transports."""
