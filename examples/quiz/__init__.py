"""A party quiz, in a FastAPI app with its own users."""
