import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append({"path": self.path, "headers": self.headers, **body})
        reply = self.server.replies.pop(0) if self.server.replies else []
        text = json.dumps({"notes": reply}) if isinstance(reply, list) else reply
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        choice = {"message": {"content": text}, "finish_reason": self.server.finish}
        usage = self.server.usage("".join(x["content"] for x in body["messages"]))
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    """Each of `replies` is a list of notes, a text or an HTTP status. `usage` gets a prompt."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.calls = [], []
        server.finish, server.usage = "stop", lambda prompt: None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = ("distill", "--url", server.url, "--model", "mock")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"cart.py": "total = 0.0\n"})
    return repo


@pytest.fixture
def cents(shop):
    session = shop.session("Count money in integer cents, since floats drift on long invoices")
    return session.edit("cart.py", "0.0", "0").reply("The total is now an int.")


@pytest.fixture
def rule():
    """What a model might make of `cents`."""
    return {
        "kind": "constraint",
        "title": "Money is integer cents",
        "body": "Floats drift.",
        "message": 1,
        "quote": "floats drift on long invoices",
        "files": ["cart.py"],
    }
