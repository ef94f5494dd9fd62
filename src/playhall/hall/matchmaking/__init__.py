"""Queues and parties, from a request to a seat."""
