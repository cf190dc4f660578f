"""What lore does at each moment of an agent's session.

Each hook is a module with `respond(call) -> str`, which `runner` bounds in time. How the agents'
calls differ is in `agents.supported`. `guard` runs before every tool call, so it and all that it
imports avoid slow imports, `typing` among them.
"""
