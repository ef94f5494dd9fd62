"""Engine.IO 4 and Socket.IO 5: bytes in, bytes out."""
