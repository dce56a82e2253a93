"""The one kind of failure that a user can act on."""


class BnnbotError(Exception):
    """Bad input, a missing tool or a broken link. The message is one line that names the cause."""
