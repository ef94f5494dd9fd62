"""How a command fails."""


class Failure(Exception):
    """Ends the command with one plain sentence and exit status 1."""
