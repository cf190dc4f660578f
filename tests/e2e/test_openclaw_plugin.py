"""OpenClaw itself is not run: a stand-in calls the plugin in the way that its docs describe."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.agents

HOST = """
import plugin from "./plugin.mjs";
const hooks = {};
plugin.register({
  on: (name, handler) => (hooks[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (hooks.result = handler),
});
const tool = { sessionId: "one" };
const turn = { ...tool, workspaceDir: process.argv[2] };
const start = await hooks.before_prompt_build({ prompt: "We decided to keep SQLite." }, turn);
const call = { toolName: "read", params: { path: "cart.py" }, toolCallId: "c" };
const decision = await hooks.before_tool_call(call, tool);
const { result } = await hooks.result({ toolCallId: "c", result: { content: [] } }, tool);
await hooks.agent_end({ messages: [] }, turn);
const next = await hooks.before_prompt_build({ prompt: "Go on" }, turn);
console.log(JSON.stringify({ start, decision, result, next }));
"""


def test_brief_constraint_and_nudge(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    repo.commit("Start", {"cart.py": ""})
    repo.lore("note", "--kind", "constraint", "--title", "Integer cents", "--files", "cart.py")
    repo.lore("setup", "--agent", "openclaw")
    (tmp_path / "plugin.mjs").write_text(repo.read(".openclaw/extensions/lore/index.ts"))
    (tmp_path / "host.mjs").write_text(HOST)

    seen = json.loads(subprocess.check_output(["node", "host.mjs", repo.path], cwd=tmp_path))

    assert "1 constraint" in seen["start"]["appendSystemContext"]
    assert "decision" not in seen
    assert "Integer cents" in seen["result"]["content"][0]["text"]
    assert "seems to have settled" in seen["next"]["prependContext"]
