"""The one kind of error that is meant for the user."""


class ShitlibError(ValueError):
    """Something the user can mend. The message is one sentence that names the cause."""
