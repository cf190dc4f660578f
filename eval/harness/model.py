"""The scripted model. As a program it is the first process in a new network namespace."""

import json
import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from eval.harness.dialects import CALLS, STREAMS
from eval.harness.script import Batch, Request, Say, Step

PORT = 8399  # nothing else listens in the namespace
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@dataclass(frozen=True)
class Job:
    release: str
    command: list[str]
    cwd: Path
    env: dict[str, str]
    stdin: str
    steps: list[Step]
    aside: str
    timeout: float


class Model(ThreadingHTTPServer):
    def __init__(self, job: Job) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.job = job
        self.steps = deque(job.steps)
        self.requests: list[Request] = []
        self._lock = threading.Lock()

    def reply_to(self, body: dict[str, Any]) -> Step:
        """A request that offers no tools is one on the side, and uses up no step."""
        items = [item.get("type") for item in body.get("input", ())]
        with self._lock:
            step = None
            if body.get("tools") or "additional_tools" in items:
                step = self.steps.popleft() if self.steps else Say("Done.")
            self.requests.append(Request(body, step))
        return step or Say(self.job.aside)


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not (stream := STREAMS.get(self.path.partition("?")[0])):
            self.send_error(404)
            return
        step = self.server.reply_to(json.loads(body))
        steps = step.steps if isinstance(step, Batch) else [step]
        job = self.server.job
        replies = [CALLS[job.release](each, job.cwd) for each in steps]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(replies):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if self.path.endswith("/completions"):
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_: object) -> None:
        pass


def _raise_loopback() -> None:
    import fcntl

    with socket.socket() as probe:
        fcntl.ioctl(probe, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _serve(job: Job) -> tuple[int, str, str, list[Request]]:
    _raise_loopback()
    model = Model(job)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    pipe = subprocess.PIPE
    with subprocess.Popen(
        job.command,
        cwd=job.cwd,
        env=job.env,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(job.stdin, job.timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            out, err = process.communicate()
            err += f"\nStopped after {job.timeout} seconds."
    return process.returncode, out, err, model.requests


if __name__ == "__main__":
    pickle.dump(_serve(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
