"""What lore does at each moment of an agent's session.

`runner` bounds a hook and speaks Claude Code's hook JSON, which Codex shares and lore's plugins
for other agents imitate. Each hook is a module with `respond(call) -> str`. `guard` runs before
every tool call, so it and all that it imports avoid slow imports, `typing` among them.
"""
