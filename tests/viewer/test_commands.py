import os
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from lore_why.viewer.server import listen
from tests.support import lore


def test_a_taken_port_is_told_or_passed_over(repo):
    with listen(0) as taken:
        host, port = taken.getsockname()
        result = repo.lore("serve", "--port", port)
        with listen(port, tries=50) as other:
            assert other.getsockname()[1] > port
    assert host == "127.0.0.1"
    assert result.code == 1
    assert f"Port {port} is taken" in result.err


def test_without_a_terminal_go_scans_and_prints_the_status(shop):
    result = lore("--repo", shop.repo.path)
    assert result.code == 0
    assert "2 claude-code" in result.out
    assert shop.repo.json("go")["fresh"]


def test_outside_a_repository_bare_lore_shows_the_help(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Usage: lore" in lore().out
    assert lore("--repo", tmp_path).code == lore("go").code == 1


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_in_a_terminal_go_opens_the_viewer_until_interrupted(shop, tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o755)
    ours, terminal = os.openpty()
    command = [sys.executable, "-m", "lore_why", "go", "--port", "0", "--repo", shop.repo.path]
    with subprocess.Popen(
        command,
        stdout=terminal,
        stderr=subprocess.PIPE,
        env={**os.environ, "BROWSER": str(browser)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a CI job ignores it
    ) as process:
        os.close(terminal)
        try:
            (url,) = re.findall(r"http://[\d.:]+/", os.read(ours, 1000).decode())
            assert opened.read_text().strip() == url
            with build_opener(ProxyHandler({})).open(url) as response:
                assert b"<title>lore</title>" in response.read()
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    os.close(ours)
