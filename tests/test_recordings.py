"""Every labelled line of the three recordings, through the command line."""

import json

import pytest

from tests.support import RECORDINGS

# Its session shares only two distinctive lines with the commit, and did not make the commit.
BELOW_THE_FLOOR = "docs/größen.md"


@pytest.mark.parametrize(("agent", "lines"), [("claude-code", 79), ("codex", 53), ("opencode", 37)])
def test_each_line_gets_its_session_and_request(recording, agent, lines):
    repo = recording(agent)
    truth = json.loads((RECORDINGS / agent / "truth.json").read_bytes())["lines"]
    assert len(truth) == lines
    wrong = []
    for label in truth:
        is_weak = label["path"] == BELOW_THE_FLOOR
        place = f"{repo.path / label['path']}:{label['line']}"
        found = repo.json("why", place, *["--include-weak"] * is_weak)["attributions"]
        if label["session"] is None:
            is_right = found == []
        else:
            expected = (label["session"], agent, "weak" if is_weak else "strong", True)
            is_right = [expected] == [
                (each["session_id"], each["agent"], each["tier"], label["prompt"] in each["prompt"])
                for each in found
            ]
        if not is_right:
            wrong.append((label, found))
    assert wrong == []
