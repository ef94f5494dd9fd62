"""Playhall."""
