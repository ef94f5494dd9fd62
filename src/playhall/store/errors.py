"""How the store fails."""


class StoreError(Exception):
    """The store could not do what was asked. The message is one sentence, with no secret in it."""


class Fenced(StoreError):
    """This node's lease has passed to another, so it can write nothing until it opens again."""


class InUse(StoreError):
    """The store belongs to another server, which is running."""
