"""What pendula raises, and warns with."""


class InputError(ValueError):
    """The study, the model, an array or a folder is wrong. The message says where and why."""

    __module__ = "pendula"


class RunError(RuntimeError):
    """The machine failed: its device, its compiler, its memory or its disk."""

    __module__ = "pendula"


class PendulaWarning(UserWarning):
    """Some members failed, or a result deserves less trust than it seems to."""

    __module__ = "pendula"
