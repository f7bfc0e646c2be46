"""The exceptions that kwspot raises on purpose. Commands print them without a traceback."""

from os import PathLike

StrPath = str | PathLike[str]


class KwspotError(Exception):
    """Something the user can put right; the message says what, in a line or two."""


class InputError(KwspotError):
    """A file cannot be used. `row` counts from 1, as an editor or a spreadsheet shows it."""

    def __init__(self, file: StrPath, cause: str, row: int | None = None) -> None:
        super().__init__(file, cause, row)
        self.file, self.cause, self.row = file, cause, row

    def __str__(self) -> str:
        place = f"{self.file}" if self.row is None else f"{self.file}, row {self.row}"
        return f"{place}: {self.cause}"


class MissingExtraError(KwspotError):
    """A feature needs one of the optional dependency groups."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)
        self.feature, self.extra = feature, extra

    def __str__(self) -> str:
        return (
            f"{self.feature} needs the '{self.extra}' extra. "
            f"In kwspot's folder, run: pip install '.[{self.extra}]'"
        )
