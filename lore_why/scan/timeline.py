"""Joins a session's transcripts into one conversation with numbered turns."""

from collections.abc import Iterable, Iterator

from lore_parsers.events import Event, Message, Role

_OPENS_TURN = (Role.PROMPT, Role.SLASH)


def in_turns(transcripts: list[list[Event]]) -> Iterator[tuple[int, Event]]:
    """Each event once, in order. A subagent's work stays with the turn that gave it its task."""
    events = _in_order(transcripts)
    turn, turn_of_thread = 0, dict[str, int]()
    for event in events:
        turn += _opens_turn(event)
        is_task = isinstance(event, Message) and event.role is Role.TASK
        if event.thread and (is_task or event.thread not in turn_of_thread):
            turn_of_thread[event.thread] = turn
        yield turn_of_thread.get(event.thread, turn), event


def _opens_turn(event: Event) -> bool:
    return not event.thread and isinstance(event, Message) and event.role in _OPENS_TURN


def _in_order(transcripts: list[list[Event]]) -> list[Event]:
    seen: set[tuple[str, type]] = set()
    timed: list[tuple[float, Event]] = []
    # A parent may mirror its subagent's rows. The subagent's own file is the fuller record.
    for events in sorted(transcripts, key=lambda events: not all(e.thread for e in events)):
        fresh = [event for event in events if (event.key, type(event)) not in seen]
        seen.update((event.key, type(event)) for event in fresh if event.key)
        timed += _never_backwards(fresh)
    timed.sort(key=lambda pair: pair[0])
    return [event for _, event in timed]


def _never_backwards(events: Iterable[Event]) -> Iterator[tuple[float, Event]]:
    """Within a thread the file's order holds, whatever the clock says."""
    latest: dict[str, float] = {}
    previous = 0.0
    for event in events:
        previous = event.time = event.time or previous
        latest[event.thread] = max(latest.get(event.thread, 0.0), event.time)
        yield latest[event.thread], event
