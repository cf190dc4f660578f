"""Each key of a release's settings still has its effect. usage.py shows the two files."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import zstandard

from tests.support import lore

EXCLUDED = ["00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"]


@pytest.fixture
def settings(clone):
    return Path.home() / ".config/lore/config.toml"


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_transcripts_are_found_redacted_and_excluded(clone):
    session = clone.session("Use acme-123 and shop-key-456 for the kettle")
    session.write("own.pem", "hidden = 1\n").write("secrets/shared.txt", "hidden = 2\n")
    for name in EXCLUDED:
        excluded = clone.session()
        excluded.id, excluded.file = name, excluded.file.with_stem(name)
        excluded.ask("Keep this to yourself")
    (Path.home() / ".claude").rename(Path.home() / "laptop/.claude")

    assert "Use [REDACTED] and [REDACTED] for the kettle" in lore("show", session.id).out
    assert lore("rules", "--erase", "--yes").code == 0  # the repository's only hide until then

    [file] = clone.path.glob(f".git/lore/archive/{session.id}.*")
    with zstandard.ZstdDecompressor().stream_reader(
        file.read_bytes(), read_across_frames=True
    ) as x:
        archived = x.read().decode()
    assert "Use [REDACTED] and [REDACTED] for the kettle" in archived
    assert "hidden" not in archived
    assert {x["session_id"] for x in clone.json("sessions")["sessions"]}.isdisjoint(EXCLUDED)


def hooks_say(world, session):
    def hook(*words, **fields):
        return world.lore(*words, stdin=json.dumps({"session_id": session, **fields})).out

    def denies(tool, file):
        return '"deny"' in hook("guard", "--hook", tool_name=tool, tool_input={"file_path": file})

    return {
        "block": denies("Edit", "shop/cart.py"),
        "deny_note_reads": denies("Read", ".lore/notes/a.md"),
        "nudge": bool(hook("hook", "stop", transcript_path="../said.jsonl")),
    }


def test_hooks_follow_the_user_and_then_the_repository(world, settings):
    assert hooks_say(world, "a") == {"block": False, "deny_note_reads": False, "nudge": True}
    settings.unlink()
    assert hooks_say(world, "b") == {"block": True, "deny_note_reads": True, "nudge": False}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((request["model"], self.headers["Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "[]"}}]}).encode())

    def log_message(self, *_):
        pass


def test_distill_calls_the_server_with_its_model_and_key(settings, monkeypatch):
    monkeypatch.setenv("EXAMPLE_API_KEY", "dummy")
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.calls = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        change(settings, "https://models.example.com", f"http://127.0.0.1:{server.server_port}")
        lore("distill", "--max-sessions", "1", "--yes")
        server.shutdown()
    assert server.calls == [("small-model", "Bearer dummy")]


def test_distill_runs_the_command_of_its_back_end(clone, settings):
    change(settings, '"openai"', '"claude"')
    change(settings, "https://models.example.com", "http://127.0.0.1")
    [session] = clone.json("distill", "--max-sessions", "1", "--yes")["sessions"]
    assert "None" in [dropped["title"] for dropped in session["dropped"]]  # as ~/model replies


def test_search_takes_its_model_from_the_folder_unless_switched_off(clone, settings, monkeypatch):
    pytest.importorskip("onnxruntime")
    monkeypatch.delenv("LORE_EMBEDDINGS")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert clone.json("ask", "cents")["warnings"] == []
    change(settings, "embeddings = false", "embeddings = true")
    change(settings, "~/own-model", "own-model")  # the warning cuts a long path short
    [warning] = clone.json("ask", "cents")["warnings"]
    assert "own-model" in warning
