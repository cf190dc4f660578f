"""The one kind of failure that lore expects."""


class LoreError(Exception):
    """Its message is one sentence for the user, with the cause and the way out."""


class NewerFormatError(LoreError):
    def __init__(self, what: object, version: object) -> None:
        super().__init__(
            f"{what} has format version {version}, which this lore does not know; upgrade lore-why."
        )

    def __reduce__(self) -> tuple[type[LoreError], tuple[object, ...]]:
        return LoreError, self.args  # so that it can cross from a worker process
