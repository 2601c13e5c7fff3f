"""The error that a command shows in a line or two, with no traceback."""


class UsageError(ValueError):
    """A mistake that the user can mend. The message says how."""
