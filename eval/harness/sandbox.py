"""A throwaway home in which one agent talks to the scripted model, and to nothing else."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eval.harness.install import RELEASES, install, install_node
from eval.harness.model import PORT, Job
from eval.harness.script import Request, Step

_URL = f"http://127.0.0.1:{PORT}"
_ENVIRONMENT = {
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "GIT_CONFIG_NOSYSTEM": "1",
    "ANTHROPIC_BASE_URL": _URL,
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "MCP_TIMEOUT": "120000",
    "MOCK_KEY": "dummy",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_offline": "true",
}
_OWN_ENVIRONMENT = {
    "gemini-cli": {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": _URL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    },
    "qwen-code": {
        "OPENAI_API_KEY": "dummy",
        "OPENAI_BASE_URL": f"{_URL}/v1",
        "OPENAI_MODEL": "scripted",
    },
    "copilot-cli": {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{_URL}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4.5",
        "COPILOT_AUTO_UPDATE": "false",
    },
    "droid": {"FACTORY_API_KEY": "dummy", "FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"},
}
_CODEX_CONFIG = f"""\
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{_URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
_OPENCODE_CONFIG = {
    "model": "mock/claude-sonnet",
    "enabled_providers": ["mock"],
    "share": "disabled",
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{_URL}/v1", "apiKey": "dummy"},
            "models": {"claude-sonnet": {"limit": {"context": 200_000, "output": 8000}}},
        }
    },
}
_PI_PROVIDER = {
    "baseUrl": f"{_URL}/v1",
    "api": "openai-completions",
    "apiKey": "dummy",
    "models": [{"id": "scripted"}],
}
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}
_QWEN_SETTINGS = {
    **_GEMINI_SETTINGS,
    "security": {"auth": {"selectedType": "openai"}},
    "memory": {"enableManagedAutoMemory": False},
}
_DROID_MODEL = {
    "model": "scripted",
    "displayName": "scripted",
    "baseUrl": f"{_URL}/v1",
    "apiKey": "dummy",
    "provider": "generic-chat-completion-api",
}
_DROID_SETTINGS = {"cloudSessionSync": False, "customModels": [_DROID_MODEL]}
_CONFIGS = {
    "gemini-cli": (".gemini/settings.json", json.dumps(_GEMINI_SETTINGS)),
    "qwen-code": (".qwen/settings.json", json.dumps(_QWEN_SETTINGS)),
    "copilot-cli": (".copilot/settings.json", "{}\n"),
    "droid": (".factory/settings.json", json.dumps(_DROID_SETTINGS)),
    "pi": (".pi/agent/models.json", json.dumps({"providers": {"mock": _PI_PROVIDER}})),
    "claude-code": (".claude/settings.json", "{}\n"),
    "codex": (".codex/config.toml", _CODEX_CONFIG),
    "opencode": (".config/opencode/opencode.json", json.dumps(_OPENCODE_CONFIG)),
}
_CLAUDE_TOOLS = "Bash,Read,Agent,mcp__lore"
_TAKING_AN_ID = {
    "gemini-cli": ["--yolo", "--model", "gemini-2.5-pro"],
    "qwen-code": ["--yolo"],
    "copilot-cli": ["--allow-all-tools"],
}


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str
    all_requests: list[Request]
    given_id: str = ""  # the session's, where the agent lets its caller choose one

    @property
    def requests(self) -> list[Request]:
        """Those of the conversation itself: number N is what the model saw before step N."""
        return [request for request in self.all_requests if request.step]

    @property
    def session_id(self) -> str:
        """Of a run made by `ask`."""
        if self.given_id:
            return self.given_id
        event = json.loads(self.out.partition("\n")[0])
        return str(event.get("session_id") or event.get("thread_id") or event["sessionID"])


class Sandbox:
    """Without `home`, it makes one and removes it at the end of a `with` block."""

    def __init__(self, release: str, home: Path | None = None) -> None:
        self.release = release  # a key of RELEASES
        self.agent = agent = release.removesuffix("-2")  # lore's name for it
        self._temporary = home is None
        # Codex creates none of its helper commands in a home under /tmp.
        self.home = home or Path(tempfile.mkdtemp(prefix="lore-home-", dir="/var/tmp"))
        self._write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        self._write(*_CONFIGS[agent])
        binary = install(release)
        folders = [binary.parent, Path(sys.executable).parent, "/usr/local/bin", "/usr/bin", "/bin"]
        if RELEASES[release].is_script:
            folders.insert(1, install_node().parent)
        (self.home / "tmp").mkdir(exist_ok=True)
        self.env = {
            **_ENVIRONMENT,
            **_OWN_ENVIRONMENT.get(agent, {}),
            "HOME": str(self.home),
            "CLAUDE_CODE_TMPDIR": str(self.home / "tmp"),
            "PATH": os.pathsep.join(map(str, folders)),
        }

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        if self._temporary:
            shutil.rmtree(self.home, ignore_errors=True)

    def ask(
        self,
        prompt: str,
        steps: Sequence[Step],
        *,
        cwd: Path,
        resume: str | None = None,
        options: Sequence[str] = (),
    ) -> Run:
        """One headless turn, in a new session or in the one with the id `resume`."""
        program = RELEASES[self.release].command
        if self.agent in _TAKING_AN_ID:
            session = resume or str(uuid.uuid4())
            words = [*_TAKING_AN_ID[self.agent], *options, "--prompt", prompt]
            words.append(f"--resume={session}" if resume else f"--session-id={session}")
            return replace(self.run([program, *words], steps, cwd=cwd), given_id=session)
        if self.agent == "claude-code":
            words = ["-p", "--output-format", "json", "--permission-mode", "acceptEdits"]
            words += ["--allowedTools", _CLAUDE_TOOLS, *options]
            words += ["--resume", resume] if resume else []
        elif self.agent == "codex":
            words = ["exec", "--json", *options, *(["resume", resume] if resume else []), "-"]
        elif self.agent == "droid":
            words = ["exec", "-m", "custom:scripted-0", "--auto", "high", "-o", "json", *options]
            words += ["--session-id", resume] if resume else []
        elif self.agent == "pi":
            words = ["--print", "--offline", "--model", "mock/scripted", "--approve", *options]
            words += ["--session", resume] if resume else []
        else:
            words = ["run", "--format", "json", *options]
            # OpenCode 2 would leave a server running, and refuse whatever it must ask about.
            words += ["--standalone", "--auto"] if self.release == "opencode-2" else []
            words += ["--session", resume] if resume else ["--title", "scripted"]
        return self.run([program, *words], steps, cwd=cwd, stdin=prompt)

    def run(
        self,
        command: Sequence[str],
        steps: Sequence[Step] = (),
        *,
        cwd: Path,
        stdin: str = "",
        aside: str = "Summary.",
        env: Mapping[str, str] | None = None,
        timeout: float = 300,
    ) -> Run:
        """Any command. `aside` answers the requests that offer the model no tools."""
        environment = {**self.env, "PWD": str(cwd), **(env or {})}
        job = Job(self.release, list(command), cwd, environment, stdin, list(steps), aside, timeout)
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        done = subprocess.run(
            ["unshare", "--net", *as_root, sys.executable, "-m", "eval.harness.model"],
            cwd=Path(__file__).parents[2],
            env={"PATH": self.env["PATH"]},
            input=pickle.dumps(job),
            capture_output=True,
        )
        if done.returncode:
            raise RuntimeError(f"Cannot run in a network namespace: {done.stderr.decode()}")
        return Run(*pickle.loads(done.stdout))

    def trust_hooks(self, repo: Path) -> None:
        """Do what is left to the user: trust the project and, in Codex, each of its hooks."""
        if self.agent == "copilot-cli":
            self._write(".copilot/config.json", json.dumps({"trustedFolders": [str(repo)]}))
        if self.agent != "codex":
            return
        self._configure_codex(f"projects.{json.dumps(str(repo))}", "trust_level", "trusted")
        lister = Path(__file__).with_name("codex_hooks.py")
        listed = self.run([sys.executable, str(lister)], cwd=repo)
        for hook in json.loads(listed.out):
            if hook["trustStatus"] != "trusted":
                table = f"hooks.state.{json.dumps(hook['key'])}"
                self._configure_codex(table, "trusted_hash", hook["currentHash"])

    def _configure_codex(self, table: str, key: str, value: str) -> None:
        path = self.home / _CONFIGS["codex"][0]
        text = path.read_text("utf-8")
        if f"[{table}]" not in text:
            path.write_text(f'{text}\n[{table}]\n{key} = "{value}"\n', "utf-8")

    def _write(self, name: str, text: str) -> None:
        path = self.home / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
