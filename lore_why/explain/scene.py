"""An edit in its conversation: all that is the same whichever of its lines is asked about."""

from functools import cached_property, lru_cache
from itertools import chain, islice
from sqlite3 import Connection

from lore_why.explain.assent import chosen
from lore_why.explain.candidates import placed
from lore_why.explain.excerpts import Excerpt
from lore_why.explain.origin import find_origin
from lore_why.explain.ranking import Ranker
from lore_why.explain.request import Turns, find_request
from lore_why.explain.topic import Topic
from lore_why.explain.wording import request_text
from lore_why.store.edits import StoredEdit, stored_edit
from lore_why.store.steps import Step, around, leading_to, step_of_edit, task_of, ticking_edits

_REACH = 200  # steps on either side of the edit
_TURNS_BEFORE_REQUEST, _MOST_TURNS = 3, 10


class Scene:
    """`edit` may also be a command or a task, with the change that it is thought to have made."""

    def __init__(self, db: Connection, edit: Step, change: StoredEdit) -> None:
        self._db, self.edit, self.change = db, edit, change
        hunks = self.change.hunks
        changed = [line for hunk in hunks for line in hunk.added or hunk.removed]
        changed += (piece for _, new in self.change.substitutions for piece in new)
        self.written = [x for hunk in hunks for x in (*hunk.before, *hunk.added)] or changed
        self.added = [line for hunk in hunks for line in hunk.added]
        self.task = task_of(db, self.edit)
        self._start = self.task if self.edit.thread and self.task else self.edit
        self.turns = Turns(leading_to(db, self._start))
        self.topic = Topic(self.change.path, changed)
        self.nearest = find_request(self.turns, self.topic)
        self.request = find_origin(self.turns, self.nearest, self.edit, self.topic)
        self.prompt = request_text(self.turns, self.request, self.topic)

    @staticmethod
    @lru_cache(1)  # a `why` asks for the reason and then for the purpose
    def of_edit(db: Connection, edit_id: str) -> "Scene":
        return Scene(db, step_of_edit(db, edit_id), stored_edit(db, edit_id))

    @cached_property
    def ranker(self) -> Ranker:
        before, after = around(self._db, self.edit, _REACH)
        count = min(self.request.back + 1 + _TURNS_BEFORE_REQUEST, _MOST_TURNS)
        everything = Turns(leading_to(self._db, self._start, evidence=True))
        turns = [turn for _, turn in islice(everything.since(0), count)]
        earlier = chain.from_iterable((*x.steps, *filter(None, [x.opener])) for x in turns)
        messages = [
            *placed(chain(before if self.edit.thread else (), earlier), self.edit, is_after=False),
            *placed(after, self.edit, is_after=True),
        ]
        picked = [label for x in turns[:2] if x.opener for label in chosen(x.opener.text)]
        return Ranker(messages, self.change, self.request.message, picked)

    def quoted_request(self, turn: int) -> Excerpt:
        return Excerpt("user", self.prompt, "request", turn)

    def is_turns_only_edit(self) -> bool:
        near = chain(*around(self._db, self.edit, _REACH))
        return not any(x.role == "edit" and x.turn == self.edit.turn for x in near)

    @cached_property
    def ticking(self) -> list[tuple[Step, StoredEdit]]:
        found = ticking_edits(self._db, self.edit)
        return [(step, stored_edit(self._db, edit_id)) for step, edit_id in found]
