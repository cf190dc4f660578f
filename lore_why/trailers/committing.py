"""What a front end needs to commit with a message, and to keep its Lore-id through an amend."""

import re

from lore_why.git.messages import commit, message_of
from lore_why.language.trailer_keys import ID_PATTERN
from lore_why.language.trailers import read_trailers

__all__ = ["commit", "lore_id_in", "message_of"]


def lore_id_in(message: str) -> str | None:
    ids = (value for key, value in read_trailers(message) if key == "Lore-id")
    return next((value for value in ids if re.fullmatch(ID_PATTERN, value)), None)
