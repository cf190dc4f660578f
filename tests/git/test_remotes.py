import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lore_why.errors import LoreError
from lore_why.git.history import ref_tips
from lore_why.git.remotes import Peer
from lore_why.git.repository import Repository
from lore_why.git.writing import identity, store_blobs, store_commit, store_tree
from tests.support import Repo

REF = "refs/lore/shared/one"


def stored(git, text):
    [blob] = store_blobs(git, [text.encode()])
    return store_commit(git, store_tree(git, {"file": blob}), identity(git), "Share")


@pytest.mark.parametrize("kind", ["plain", "sha256", "reftable", "bare", "worktree"])
def test_refs_go_there_and_back(repo, tmp_path, kind):
    if kind == "reftable" and "--ref-format" not in repo.git("init", "--git-completion-helper"):
        pytest.skip("needs git 2.45")
    formats = {"sha256": ["--object-format=sha256"], "reftable": ["--ref-format=reftable"]}
    ours = Repo(tmp_path / "$HOME ours", None, *formats.get(kind, []))
    theirs = Repo(tmp_path / "theirs.git", None, "--bare", *formats.get(kind, []))
    head, folder = ours.commit("Start"), ours.path
    ours.git("push", "-q", theirs.path, "main")
    if kind == "bare":
        ours.git("clone", "-q", "--bare", ".", folder := tmp_path / "bare.git")
    elif kind == "worktree":
        ours.git("worktree", "add", "-q", folder := tmp_path / "linked")
    git = Repository.find(folder)
    peer, first, second = Peer(git, str(theirs.path)), stored(git, "one"), stored(git, "two")
    assert peer.commits() == {head}

    peer.move_refs({REF: ("", first)})
    with pytest.raises(LoreError, match="git push failed"):
        peer.move_refs({REF: ("", second)})
    peer.move_refs({REF: (first, second)})
    peer.mirror("refs/lore/shared", "refs/lore/copy")
    assert ref_tips(git, "refs/lore") == {"refs/lore/copy/one": second}

    peer.delete_ref(REF)
    peer.mirror("refs/lore/shared", "refs/lore/copy")
    assert ref_tips(git, "refs/lore") == {}


@pytest.fixture
def locked_server(monkeypatch):
    """Its address, and the credentials that it was sent. It refuses them all."""
    sent = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}", sent
        server.shutdown()


def test_a_password_in_the_url_is_not_shown(git, locked_server):
    address, _ = locked_server
    with pytest.raises(LoreError, match=f"can reach http://{address}/shop") as raised:
        Peer(git, f"http://ana:hunter2@{address}/shop").commits()
    assert (raised.value.code, "hunter2" in str(raised.value)) == ("remote", False)


def test_git_may_ask_for_credentials(git, locked_server, tmp_path, monkeypatch):
    address, sent = locked_server
    (tmp_path / "ask").write_bytes(b"#!/bin/sh\necho ana\n")
    (tmp_path / "ask").chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(tmp_path / "ask"))
    with pytest.raises(LoreError, match="Authentication failed"):
        Peer(git, f"http://{address}/shop").commits()
    assert "Basic YW5hOmFuYQ==" in sent  # ana:ana


def refusing(repo, tmp_path, script):
    theirs = Repo(tmp_path / "theirs.git", None, "--bare")
    repo.commit("Start")
    repo.git("push", "-q", theirs.path, f"HEAD:{REF}")
    theirs.write("hooks/pre-receive", f"#!/bin/sh\n{script}\nexit 1\n")
    (theirs.path / "hooks/pre-receive").chmod(0o755)
    return theirs


@pytest.mark.parametrize("push", ["move", "overwrite", "delete"])
def test_a_forge_that_refuses_is_quoted(repo, git, tmp_path, push):
    theirs = refusing(repo, tmp_path, "echo =======; echo error: Only branches; echo and tags")
    peer, commit = Peer(git, str(theirs.path)), stored(git, "one")
    pushes = {
        "move": lambda: peer.move_refs({f"{REF}-more": ("", commit)}),
        "overwrite": lambda: peer.overwrite_ref(REF, commit),
        "delete": lambda: peer.delete_ref(REF),
    }
    said = 'said "error: Only branches and tags" and "pre-receive hook declined"; check that'
    with pytest.raises(LoreError, match=said):
        pushes[push]()


def test_a_forges_words_stay_short_text(repo, git, tmp_path):
    script = r"printf 'No\033]0;title\007\033[2J\r\377 way %05000d\n' 1"
    peer = Peer(git, str(refusing(repo, tmp_path, script).path))
    with pytest.raises(LoreError, match=r'said "No .* way') as raised:
        peer.overwrite_ref(REF, stored(git, "one"))
    assert str(raised.value).isprintable()
    assert len(str(raised.value).replace(str(tmp_path), "")) < 800


def test_so_is_one_that_hides_the_refs(repo, git, tmp_path):
    theirs = refusing(repo, tmp_path, "exit 0")
    theirs.git("config", "receive.hideRefs", "refs/lore")
    with pytest.raises(LoreError, match='said "deny updating a hidden ref"'):
        Peer(git, str(theirs.path)).overwrite_ref(REF, stored(git, "one"))
