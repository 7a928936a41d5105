"""Tells when two messages report the same problem, so that the user hears of it once."""


def without_figures(message: str) -> str:
    """The same while only the figures change. For lists of findings, where each cause counts."""
    return "".join(filter(str.isalpha, message))


def heading(message: str) -> str:
    """The same whatever follows the first colon. For warnings that could come on every frame."""
    return message.partition(":")[0]
