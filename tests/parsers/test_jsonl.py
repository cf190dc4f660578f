import tracemalloc
from collections import Counter

import orjson
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers import jsonl

A, B, C = ({"type": "row", "n": n} for n in range(3))


def lines(*records):
    return b"".join(orjson.dumps(record) + b"\n" for record in records)


@pytest.fixture
def read(tmp_path):
    def write_and_read(data, cursor="", name="log.jsonl", **options):
        (tmp_path / name).write_bytes(data)
        reading = jsonl.read_jsonl(str(tmp_path / name), cursor, **options)
        return list(reading.records), reading

    return write_and_read


@pytest.mark.parametrize(
    ("line", "value"),
    [
        (rb'{"v":"cut \ud83d"}', "cut \ufffd"),
        ('{"v":"a\u2028b"}'.encode(), "a\u2028b"),
        (b'{"v":"caf\xe9"}', "caf\ufffd"),
        (b'\xef\xbb\xbf{"v":1}\r', 1),
        (b'{"v":"\x1b[0m"}', "\x1b[0m"),
        (b'{"v":NaN}', None),
        (rb'{"w":"\ud83d","v":100000000000000000000000}', 1e23),
    ],
)
def test_odd_text_in_a_record_is_read(read, line, value):
    records, reading = read(line + b"\n\n" + lines(A))
    assert (records[0]["v"], records[1:], reading.problems) == (value, [A], {})


@pytest.mark.parametrize(
    "damage",
    [
        b"\0" * 4096,
        b'{"type":"row","text":"cut he',
        b'{"type":"row","message":',
        b'{"type":"row","message":{"type":"inner"}',
        b'{"type":"row","text":"cut\0\0\0',
        b"[1]\n",
    ],
)
def test_the_whole_record_after_damage_is_kept(read, damage):
    records, reading = read(lines(A) + damage + lines(B, C))
    assert (records, reading.problems) == ([A, B, C], {"damaged record": 1})


def test_records_without_a_line_break_between_them_are_both_kept(read):
    assert read(lines(A).strip() + lines(B))[0] == [A, B]


@pytest.mark.parametrize("depth", [jsonl.MAX_NESTING + 1, 900, 1100, 200_000])
def test_records_nested_too_deeply_are_refused_and_counted(read, depth):
    deep = b'{"a":' * depth + b"1" + b"}" * depth
    records, reading = read(lines(A) + deep + b"\n" + lines(B))
    stored = b"".join(jsonl.encode(record, reading.problems) for record in records)
    assert (stored, reading.problems) == (lines(A, B), {jsonl.TOO_DEEP: 1})
    assert jsonl.decode(deep, Counter()) == []


def test_a_record_at_the_nesting_limit_is_kept(read):
    line = b'{"a":' * jsonl.MAX_NESTING + b"1" + b"}" * jsonl.MAX_NESTING + b"\n"
    assert jsonl.encode(*read(line)[0], Counter()) == line


def test_a_record_of_40_mb_is_kept_and_its_memory_released(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_bytes(lines({"text": "x" * 40_000_000}, A))
    records = jsonl.read_jsonl(str(path)).records
    tracemalloc.start()
    try:
        record = next(records)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert (len(record["text"]), list(records)) == (40_000_000, [A])
    assert held < 50_000_000


def test_a_record_over_the_size_limit_is_passed_over(read, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_RECORD_BYTES", 1 << 20)
    records, reading = read(lines(A, {"text": "x" * (3 << 20)}, B))
    assert (records, reading.problems) == ([A, B], {"record over 1 MB": 1})


def test_a_growing_file_gives_each_record_once_wherever_it_was_cut(read):
    data = lines(A, {"type": "row", "inner": B, "text": "é"}, C)
    for cut in range(len(data)):
        first, reading = read(data[:cut])
        rest, later = read(data, reading.cursor)
        assert lines(*first, *rest) == data
        assert (later.resumed, later.problems) == (bool(first), {})


@pytest.mark.parametrize("now", [[A], [A, C], [C, B, A]])
def test_a_truncated_or_rewritten_file_is_read_from_the_start(read, now):
    records, reading = read(lines(*now), read(lines(A, B))[1].cursor)
    assert (records, reading.resumed) == (now, False)


def test_a_cursor_that_makes_no_sense_starts_over(read):
    assert read(lines(A), "nonsense")[0] == [A]


def test_trimming_may_drop_a_record_but_a_failure_keeps_it(read):
    records, _ = read(lines(A, B, {}), trim=lambda record: record if record["n"] else None)
    assert records == [B, {}]


def test_compressed_files_are_read_and_their_damage_counted(read):
    frames = zstandard.compress(lines(A)) + zstandard.compress(lines(B))
    assert read(frames, name="log.jsonl.zst")[0] == [A, B]
    assert read(b"not zstd", name="log.jsonl.zst")[1].problems == {"damaged compressed file": 1}


@given(st.binary(max_size=40), st.integers(0, 60))
def test_any_bytes_inside_a_record_spare_the_record_after_it(noise, position):
    line = orjson.dumps({"type": "row", "inner": [A, {"text": "words"}], "n": 1.5})
    found = jsonl.decode(line[:position] + noise + b"\0" + orjson.dumps(B), Counter())
    assert found[-1] == B
