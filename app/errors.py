"""The base of every error that a user can act on."""


class ChestscribeError(Exception):
    """Its message names the cause and what to do, and is safe to show to the user who caused it."""
