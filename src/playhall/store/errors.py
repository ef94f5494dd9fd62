"""How the store fails."""


class StoreError(Exception):
    """The store could not do what was asked. The message is one sentence, with no secret in it."""


class Fenced(StoreError):
    """This node must open the store again: it has lost its lease, or a batch cannot be stored."""


class InUse(StoreError):
    """The store belongs to another server, which is running."""
