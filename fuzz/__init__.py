"""Fuzz targets. Each is a module with `run(data)`, which raises on a fault, `SEEDS` and `WORDS`."""

TARGETS = {
    "packets": ("playhall.wire", "playhall.server", "playhall.protocol", "playhall.hall"),
    "polling": ("playhall.wire", "playhall.server"),
    "frames": ("playhall.wire", "websockets.frames", "websockets.protocol", "websockets.http11"),
    "deltas": ("playhall.engine", "playhall.protocol.delta", "playhall.game.grid"),
    "dialects": ("playhall.dialects", "playhall.games", "playhall.server.sockets"),
}
"""The modules whose coverage guides each target."""
