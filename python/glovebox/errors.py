class GloveboxError(Exception):
    """Glovebox could not do what was asked. The message names the cause."""


class BadInput(GloveboxError, ValueError):
    """What was asked makes no sense, and nothing was done."""


class Refused(GloveboxError):
    """A policy or a person said no to the operator. An agent's refusals are results instead."""
