"""How long each view takes to become usable in Chromium.

    python -m eval.viewer CORPUS [--runs N]      CORPUS holds repo/ and home/

Each run starts a new server and a new browser profile, so neither has cached anything. The clock
runs from the start of navigation to the frame in which the view's content is on the page.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from lore_why.demo import own_home
from lore_why.queries.line_map.filling import fill_unless_under_way
from lore_why.scan.run import scan
from lore_why.search.ask import ask
from lore_why.store.workspace import Workspace

# View -> what is waited for, in order: (name, what to click first, what must appear).
STAGES = {
    "story": [("Story", None, ".chapter"), ("  open a commit", ".commit-link", ".diff")],
    "code": [
        ("Code, text", None, "[data-line]"),
        ("Code, gutter", None, ".gutter > div"),
        ("Code, whole file", None, ".headline"),
        ("  click a line", "a.author", ".why .turn"),
    ],
    "graph": [("Graph", None, ".node")],
    "map": [("Map", None, ".tile")],
    "decisions": [("Decisions", None, ".note-card, .notice:not([role])")],
    "story?q=why+retry": [("Search", None, ".result, #results .hint")],
}
_TIME_UNTIL = """([click, wanted]) => new Promise((done) => {
    const start = click ? performance.now() : 0;
    if (click) document.querySelector(click).click();
    const look = () => document.querySelector(wanted)
        ? done(performance.now() - start) : requestAnimationFrame(look);
    look();
    setTimeout(() => done(Infinity), 60000);
})"""
BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox", "firefox-esr"),
}


@contextmanager
def launched(name: str = "chromium") -> Iterator[Browser]:
    """The one named by $CHROMIUM or $FIREFOX, or else the one on PATH. It reaches only loopback."""
    names = filter(None, (os.getenv(name.upper()), *BROWSERS[name]))
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise RuntimeError(f"{name} was not found; install it, or set {name.upper()} to its path.")
    with sync_playwright() as playwright:
        if name == "firefox":  # this channel speaks WebDriver BiDi, so a stock Firefox will do
            offline = {"network.dns.disabled": True, "network.proxy.type": 0}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=offline
            )
        else:
            offline = [
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ]
            yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *offline])


@contextmanager
def serving(repo: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "lore_why", "serve", "--port", "0", "--repo", str(repo)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def time_views(repo: Path, runs: int) -> None:
    print(f"{'seconds':18}{'median':>8}{'worst':>8}")
    with launched() as browser:
        for view, stages in STAGES.items():
            rows = [_run(browser, repo, view) for _ in range(runs)]
            for (name, *_), times in zip(stages, zip(*rows, strict=True), strict=True):
                print(f"{name:18}{statistics.median(times):8.2f}{max(times):8.2f}", flush=True)


def _run(browser: Browser, repo: Path, view: str) -> list[float]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        time.sleep(0.5)  # the new renderer process is still starting
        with serving(repo) as url:
            page.goto(f"{url}#/{view}", wait_until="commit")
            return [page.evaluate(_TIME_UNTIL, list(stage[1:])) / 1000 for stage in STAGES[view]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    corpus = options.corpus.resolve()
    with own_home(corpus), Workspace(corpus / "repo") as workspace:
        scan(workspace)
        fill_unless_under_way(str(workspace.root))
        ask(workspace, "retry")  # the line map and the search index are built once, and not timed
        time_views(workspace.root, options.runs)


if __name__ == "__main__":
    main()
