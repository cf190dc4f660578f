from hypothesis import given
from hypothesis import strategies as st

from lore_parsers.events import Details, Skipped
from lore_parsers.records import append_unseen, parse_each, timestamp, trim_output


def test_timestamps_without_a_zone_are_utc():
    spellings = ["1970-01-01T00:01:00.5Z", "1970-01-01T00:01:00.5", "1970-01-01T01:01:00.5+01:00"]
    assert {timestamp(text) for text in spellings} == {60.5}


def test_long_output_keeps_its_ends_and_its_commits():
    noise = "hook passed\n" * 500
    trimmed = trim_output(f"first\n{noise}[main 1234abc] Fix it\n{noise}last")
    assert trimmed.startswith("first\n")
    assert trimmed.endswith("\nlast")
    assert "\n[main 1234abc] Fix it\n" in trimmed
    assert len(trimmed) < 1100


def test_trimming_twice_is_trimming_once():
    commits = "".join(f"[main {n:07x}] {'word ' * 20}\n" for n in range(100))
    once = trim_output(commits)
    assert trim_output(once) == once


@given(st.lists(st.integers(1, 700), max_size=30), st.sampled_from([" ", "\n"]))
def test_trimming_never_cuts_a_word(lengths, separator):
    words = [f"<{'x' * length}>" for length in lengths]
    assert set(trim_output(separator.join(words)).split()) <= {*words, "[…]"}


def test_a_malformed_record_costs_only_itself():
    events = parse_each([{"t": "a"}, {}, {"t": "b"}], lambda record: [Details(title=record["t"])])
    assert list(events) == [
        Details(title="a"),
        Skipped(reason="malformed record"),
        Details(title="b"),
    ]


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)))
def test_appending_unseen_records_loses_and_doubles_nothing(kept, fresh):
    merged = list(append_unseen(kept, fresh, lambda record: record))
    assert merged[: len(kept)] == kept
    assert all(merged.count(n) == max(kept.count(n), fresh.count(n)) for n in range(6))
