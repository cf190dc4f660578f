"""GitHub's REST API for a pull request's comments, as its documentation describes it."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlsplit

TOKEN = "ghs_of_the_test"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}, {}
_MISSING = 404, {"message": "Not Found"}, {}


class GitHub:
    def __init__(self):
        self.url, self.head, self.user, self.may_write = "", "", BOT, True
        self.comments, self.calls, self._ids = [], [], count(1)
        self.faults = []  # (method, answer, whether the request is carried out all the same)

    def add(self, body, user):
        self.comments.append({"id": next(self._ids), "body": body, "user": user})
        return self.comments[-1]

    def variables(self, folder, base, head, source="team/shop"):
        self.head = head
        sides = {"base": (base, "team/shop"), "head": (head, source)}
        pull = {k: {"sha": sha, "repo": {"full_name": name}} for k, (sha, name) in sides.items()}
        (folder / "event.json").write_text(json.dumps({"pull_request": {"number": 7, **pull}}))
        named = {"GITHUB_EVENT_PATH": str(folder / "event.json"), "GITHUB_API_URL": self.url}
        return named | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    def answer(self, method, address, headers, fields):
        self.calls.append((method, address))
        if headers["Authorization"] != f"Bearer {TOKEN}" or not headers["User-Agent"]:
            return 401, {"message": "Bad credentials"}, {}
        if self.faults and self.faults[0][0] == method:
            _, answer, carried_out = self.faults.pop(0)
            if carried_out:
                self.route(method, address, fields)
            return answer
        return self.route(method, address, fields)

    def route(self, method, address, fields):
        path, query = urlsplit(address)[2:4]
        path = re.sub(r"^/api/v3/(repos/team/shop|repositories/1)?/?", "", path)
        if method != "GET" and not self.may_write:
            return FORBIDDEN
        if len(fields.get("body", "")) > 65_536:
            return 422, {"message": "Validation Failed"}, {}
        match method, *path.split("/"):
            case "GET", "user":
                return FORBIDDEN if self.user == BOT else (200, self.user, {})
            case "GET", "pulls", "7":
                return 200, {"head": {"sha": self.head}}, {}
            case "GET", "issues", "7", "comments":
                return self.page({name: int(x) for name, [x] in parse_qs(query).items()})
            case "POST", "issues", "7", "comments":
                return 201, self.add(fields["body"], self.user), {}
            case _, "issues", "comments", number:
                return self.change(method, int(number), fields)
        return _MISSING

    def page(self, query):
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        link = f"{self.url}/repositories/1/issues/7/comments?per_page={size}&page="
        links = [f'<{link}{page - 1}>; rel="prev"'] * (page > 1)
        links += [f'<{link}{page + 1}>; rel="next"'] * (len(self.comments) > page * size)
        headers = {"Link": ", ".join(links)} if links else {}
        return 200, self.comments[(page - 1) * size : page * size], headers

    def change(self, method, number, fields):
        if not (comment := next((x for x in self.comments if x["id"] == number), None)):
            return _MISSING
        if method == "DELETE":
            self.comments.remove(comment)
            return 204, None, {}
        comment["body"] = fields["body"]
        return 200, comment, {}


@contextmanager
def github_mock():
    github = GitHub()

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            fields = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            status, value, headers = github.answer(self.command, self.path, self.headers, fields)
            if not status:
                return  # the connection breaks
            data = b"" if value is None else json.dumps(value).encode()
            self.send_response(status)
            for name, text in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, str(text))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PATCH = do_DELETE = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        github.url = f"http://127.0.0.1:{server.server_port}/api/v3"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield github
        finally:
            server.shutdown()
