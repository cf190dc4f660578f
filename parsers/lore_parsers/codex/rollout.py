"""Turns the records of one rollout into events."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from lore_parsers.agent import Record
from lore_parsers.codex import prompts
from lore_parsers.codex.calls import Calls
from lore_parsers.codex.dialects import read_header, text_of, unwrap
from lore_parsers.codex.imports import without_imports
from lore_parsers.codex.position import Position
from lore_parsers.events import Details, Event, Message, Place, Role, Usage, without_edits
from lore_parsers.records import parse_each, string, timestamp, token_count, unknown

_BOOKKEEPING = frozenset(
    """
    state world_state token_usage_record inter_agent_communication_metadata
    agent_reasoning_raw_content context_compacted thread_settings_applied
    item_started error warning stream_error plan_update
    turn_diff undo_started guardian_assessment hook_started hook_completed sub_agent_activity
    exec_command_begin patch_apply_begin mcp_tool_call_begin web_search_begin
    web_search_end view_image_tool_call image_generation_end dynamic_tool_call_request
    dynamic_tool_call_response collab_agent_spawn_end collab_agent_interaction_end
    collab_close_end collab_resume_end
    DynamicToolCall CollabAgentToolCall SubAgentActivity ContextCompaction
    HookPrompt WebSearch ImageView ImageGeneration Sleep
    model.additional_tools model.web_search_call model.tool_search_call
    model.tool_search_output model.image_generation_call model.compaction model.context_compaction
    """.split()  # noqa: SIM905
)


def parse(records: Iterable[Record], session_id: str) -> Iterator[Event]:
    rollout = _Rollout(session_id)
    yield from parse_each(without_imports(records), rollout.read)
    yield from rollout.finish()


class _Rollout:
    def __init__(self, session_id: str) -> None:
        self._at = Position(author=session_id)
        self._calls = Calls(self._at)
        self._model = self._turn_model = ""  # the second also follows copied history
        self._total: object = None  # of tokens
        self._bare = False  # the dialect that has no events, only the model's items
        self._working = self._prompted = self._reviewing = False
        self._last_said: dict[Role, tuple[str, str]] = {}
        self._kind = self._objective = ""
        self._heard: set[str] = set()  # thoughts and reports, each of which is recorded repeatedly
        self._taken_back = 0
        self._standing: list[int] = []  # the numbers of the prompts that are not taken back
        self._prompts = 0
        # Versions with /undo snapshot each turn. Events wait here while it could still reach them.
        self._held: list[Event] = []
        self._snapshots: list[int] = []
        self._readers: dict[str, Callable[[Record], Iterable[Event]]] = {
            "session_meta": self._header,
            "turn_context": self._context,
            "task_started": self._start_turn,
            "task_complete": self._end_turn,
            "turn_aborted": self._end_turn,
            "user_message": self._prompt,
            "agent_message": self._reply,
            "agent_reasoning": self._thought,
            "Reasoning": self._thought,
            "model.reasoning": self._thought,
            "token_count": self._usage,
            "thread_goal_updated": self._goal,
            "thread_rolled_back": self._roll_back,
            "collab_waiting_end": lambda body: self._reports(body.get("agent_statuses") or []),
            "Plan": lambda body: self._say_once(Role.PLAN, body["text"].strip()),
            "compacted": lambda body: self._say(Role.SUMMARY, prompts.summary_text(text_of(body))),
            "thread_name_updated": lambda body: self._details(title=string(body["thread_name"])),
            "entered_review_mode": self._start_review,
            "exited_review_mode": self._end_review,
            "undo_completed": self._undo,
            "patch_apply_end": self._calls.patch_ended,
            "mcp_tool_call_end": self._calls.served,
            "McpToolCall": self._calls.served,
            "exec_command_end": self._calls.command_ended,
            "model.ghost_snapshot": self._snapshot,
            "model.message": self._model_message,
            "model.agent_message": self._task,
            "model.function_call": self._calls.called,
            "model.custom_tool_call": self._calls.called,
            "model.local_shell_call": self._calls.called,
            "model.function_call_output": self._calls.returned,
            "model.custom_tool_call_output": self._calls.returned,
        }

    def read(self, record: Record) -> list[Event]:
        at = self._at
        self._kind, body = unwrap(record)
        with suppress(KeyError, TypeError, ValueError):  # it then has the time of the one before
            at.advance(timestamp(record["timestamp"]))
        if at.header.first_own_ordinal and "ordinal" in record:
            if record["ordinal"] < at.header.first_own_ordinal:
                return []
            at.end_copy()
        if self._kind in _BOOKKEEPING or (record.get("metadata") or {}).get("compaction_output"):
            return []
        reader = self._readers.get(self._kind)
        if reader is None:
            return [unknown(self._kind.removeprefix("model."))]
        self._bare = "payload" not in record
        # What a subagent inherits is already in its session, from the parent's own file.
        events = [event for event in reader(body) if not (event.replayed and event.thread)]
        if self._snapshots:
            self._held += events
            return []
        released, self._held = self._held, []
        return released + events

    def finish(self) -> Iterator[Event]:
        yield from self._held
        yield from self._calls.unfinished()

    def _header(self, body: Record) -> Iterator[Event]:
        at, header = self._at, read_header(body)
        if at.header.thread:
            if header.thread != at.header.thread:
                at.copying, at.author = True, header.thread
            return
        at.header, at.author, at.directory = header, header.thread, header.directory
        at.thread = header.thread if header.parent or header.top else ""
        git = body.get("git") or {}
        commit = string(git.get("commit_hash"))
        place = Place(
            directory=at.directory,
            commits=(commit,) if commit else (),
            remote=string(git.get("repository_url")),
            branch=string(git.get("branch")),
        )
        yield from at.stamp([place] if place.directory else [])
        if header.forked_from and not header.copies_history:
            yield from self._details(continues=header.forked_from)
        at.copying = header.copies_history

    def _details(self, title: str = "", continues: str = "") -> Iterator[Event]:
        if not (self._at.thread or self._at.copying):
            yield from self._at.stamp([Details(title=title, continues=continues)])

    def _context(self, body: Record) -> Iterator[Event]:
        if turn := string(body.get("turn_id")):
            self._at.enter_turn(turn)
        yield from self._move(body)
        self._turn_model = model = string(body.get("model"))
        if not self._at.copying and model != self._model:
            self._model = model
            yield from self._at.stamp([Details(model=model)])

    def _usage(self, body: Record) -> Iterator[Event]:
        """The count is repeated whenever the rate limits are, with the same total."""
        info = body.get("info") or {}
        before, self._total = self._total, info.get("total_token_usage") or self._total
        last = info.get("last_token_usage")
        read, written = (token_count(last, f"{x}_input_tokens") for x in ("cached", "cache_write"))
        usage = Usage(
            model=self._turn_model,
            input=max(token_count(last, "input_tokens") - read - written, 0),
            output=token_count(last, "output_tokens"),
            cache_read=read,
            cache_write=written,
        )
        if last and self._total != before:
            yield from self._at.stamp([usage], self._at.key("", f"tokens {self._total}"))

    def _move(self, body: Record) -> Iterator[Event]:
        directory = prompts.announced_directory(self._kind, body)
        if directory and directory != self._at.directory:
            self._at.directory = directory
            yield from self._at.stamp([Place(directory=directory)])

    def _start_turn(self, body: Record) -> Iterator[Event]:
        yield from self._end_turn(body)
        self._at.enter_turn(string(body.get("turn_id")))
        self._working = True

    def _end_turn(self, body: Record) -> Iterator[Event]:
        self._working = self._prompted = False
        self._reviewing = self._reviewing and self._kind == "task_started"
        self._last_said.clear()
        return self._calls.unfinished()

    def _start_review(self, body: Record) -> Iterator[Event]:
        """Codex words the review's prompt itself, so the command stands in for it."""
        self._reviewing = True
        return self._say(Role.SLASH, f"/review {string(body.get('user_facing_hint'))}")

    def _end_review(self, body: Record) -> Iterator[Event]:
        self._reviewing = False
        return self._say(Role.REVIEW, prompts.findings(body.get("review_output") or {}))

    def _goal(self, body: Record) -> Iterator[Event]:
        """The turns towards a /goal have no prompt of their own."""
        if (objective := string(body["goal"].get("objective"))) != self._objective:
            self._objective = objective
            is_own = not self._at.header.depth and not self._prompted
            yield from self._say(Role.PROMPT, objective) if is_own else ()

    def _roll_back(self, body: Record) -> list[Event]:
        del self._standing[max(len(self._standing) - int(body["num_turns"]), 0) :]
        self._taken_back = self._prompts - (self._standing[-1] if self._standing else 0)
        return []

    def _thought(self, body: Record) -> Iterator[Event]:
        for text in prompts.thoughts(body):
            yield from self._say_if_new(Role.THOUGHT, text)

    def _reports(self, agents: list[Record]) -> Iterator[Event]:
        for status in (agent.get("status") for agent in agents):
            if isinstance(status, dict):
                yield from self._say_if_new(Role.REPORT, string(status.get("completed")))

    def _say_if_new(self, role: Role, text: str) -> Iterator[Event]:
        if text not in self._heard:
            self._heard.add(text)
            yield from self._say(role, text)

    def _prompt(self, body: Record) -> Iterator[Event]:
        text = prompts.typed_text(text_of(body))
        if not text or self._reviewing:
            return
        if self._at.header.depth:
            role = Role.TASK
        elif self._working and self._prompted:
            role = Role.QUEUED
        else:
            role = prompts.opening_role(text)
            yield from self._calls.unfinished()
        self._prompted = True
        yield from self._say(role, text)

    def _task(self, body: Record) -> Iterator[Event]:
        yield from self._say(Role.TASK, prompts.task_text(body))
        yield from self._say_if_new(Role.REPORT, prompts.final_answer(body))

    def _model_message(self, body: Record) -> Iterator[Event]:
        if body["role"] == "assistant" and not self._reviewing:
            yield from self._reply(body)
        elif notice := prompts.subagent_notice(text_of(body)):
            yield from self._reports([notice])
        elif body["role"] == "user" and self._bare:
            yield from self._move(body)
            yield from self._prompt(body)

    def _reply(self, body: Record) -> Iterator[Event]:
        reply, plan = prompts.reply_and_plan(text_of(body))
        yield from self._say_once(Role.REPLY, reply)
        yield from self._say_once(Role.PLAN, plan)

    def _say_once(self, role: Role, text: str) -> Iterator[Event]:
        """The agent's words are recorded twice: as an event, and as the model's item."""
        if not text:
            return
        last, last_kind = self._last_said.pop(role, ("", self._kind))
        if self._kind == last_kind or (text != last and text.split() != last.split()):
            self._last_said[role] = text, self._kind
            yield from self._say(role, text)

    def _say(self, role: Role, text: str) -> Iterator[Event]:
        if text := text.strip():
            message = Message(role=role, text=text)
            if role in (Role.PROMPT, Role.SLASH):
                message.rewinds, self._taken_back = self._taken_back, 0
                self._prompts += 1
                self._standing.append(self._prompts)
            yield from self._at.stamp([message], self._at.key("", text))

    def _snapshot(self, body: Record) -> list[Event]:
        self._snapshots.append(len(self._held))
        return []

    def _undo(self, body: Record) -> list[Event]:
        if body["success"] and self._snapshots:
            start = self._snapshots.pop()
            self._held[start:] = without_edits(self._held[start:])
        return []
