"""The errors that users are meant to read."""

from collections.abc import Sequence


class MelanalysisError(ValueError):
    """Something that the user can put right. The message names the cause and, where there is one, the fix.

    Examples
    --------
    >>> issubclass(ma.MelanalysisError, ValueError)
    True
    """


class StaleError(MelanalysisError):
    """A change was asked for on the strength of something that is no longer so."""

    def __init__(self) -> None:
        super().__init__("It has changed since you saw it, here or somewhere else. Look again, and then repeat this.")


class AmbiguityError(MelanalysisError):
    """The files can be read in several ways, and the user has to pick one.

    ``option`` is the keyword of ``load`` that settles it, and ``choices`` are its possible values.
    """

    def __init__(self, question: str, option: str, choices: Sequence[str]) -> None:
        flag = "--" + option.replace("_", "-")
        super().__init__(f"{question} Pass {flag} with one of: {', '.join(choices)}.")
        self.question, self.option, self.choices = question, option, tuple(choices)


class NoPhotographsError(MelanalysisError):
    """Pixels were asked of a data set that is only a table."""

    def __str__(self) -> str:
        return "This needs photographs, and the data set is a table without any. Its columns can be tested as scores."
