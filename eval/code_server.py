"""VS Code in a browser, with the extension as it is packaged."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

EXTENSION = Path(__file__).parents[1] / "editors/vscode"
_QUIET = {
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "git.enabled": False,
}


def install_lore(home):
    """Where pipx puts it."""
    (folder := home / ".local/bin").mkdir(parents=True, exist_ok=True)
    (folder / "lore-why").symlink_to(Path(sys.executable).with_name("lore-why"))


@contextmanager
def code_server(home, settings=None):
    """Gives its address. It has no gallery and no telemetry, so it asks nothing of other hosts."""
    packages = sorted(EXTENSION.glob("*.vsix"))
    if not packages:
        raise RuntimeError("Run `npm install && npm run package` in editors/vscode first.")
    file = home / ".local/share/code-server/User/settings.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(_QUIET | (settings or {})))
    folders = [x for x in os.get_exec_path() if not Path(x, "lore-why").exists()]
    folders.insert(0, os.path.dirname(shutil.which("code-server")))  # its own Node lies there
    env = {"HOME": str(home), "PATH": os.pathsep.join(folders), "EXTENSIONS_GALLERY": "{}"}
    install = ["code-server", "--install-extension", packages[-1]]
    subprocess.run(install, env=env, check=True, capture_output=True)
    command = ["code-server", "--auth", "none", "--bind-addr", "127.0.0.1:0"]
    command += [f"--disable-{x}" for x in ("telemetry", "update-check", "workspace-trust")]
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, env=env, **options) as server:
        try:
            yield next(x[0] for line in server.stdout if (x := re.search(r"http://127\S+", line)))
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def open_at(page, url, folder, file, line):
    payload = [
        ["openFile", f"vscode-remote://{urlsplit(url).netloc}{file}:{line}:9"],
        ["gotoLineMode", "true"],
    ]
    page.goto(f"{url}?folder={folder}&payload={json.dumps(payload)}")
    page.wait_for_selector(".view-line", timeout=60_000)


def line_end(page, text):
    """Waits for it. VS Code draws a decoration's text with CSS."""
    page.wait_for_function(
        """(text) => [...document.querySelectorAll(".view-line span")]
            .some((x) => getComputedStyle(x, "::after").content.includes(text))""",
        arg=text,
        timeout=60_000,
    )


def show_hover(page):
    page.keyboard.press("Control+k")
    page.keyboard.press("Control+i")
    hover = page.locator(".monaco-hover", has_text="Written by")
    hover.wait_for()
    return hover
