"""Drives the real agents against a scripted model. Linux only.

    from eval.harness.sandbox import Sandbox
    from eval.harness.script import Edit, Read, Say

    with Sandbox("codex") as sandbox:                # installs the pinned CLI on first use
        sandbox.run(["lore-why", "setup"], cwd=repo)
        sandbox.trust_hooks(repo)
        steps = [Read("cart.py"), Edit("cart.py", "old line", "new line"), Say("Done.")]
        run = sandbox.ask("Fix the cart", steps, cwd=repo)
        run.requests[1].mentions("Never round twice")    # what the model had after its first step

A sandbox is named after a key of `install.RELEASES`: "opencode-2" is OpenCode 2.

`ask` sends one prompt to the agent. `run` takes any command and serves the model meanwhile, with
the agent's CLI on PATH, which suits a program that calls the agent itself.

Each command gets an empty environment, a throwaway home, a dummy key and a network namespace in
which the scripted model is all there is. The CLIs come from npm and are kept in
$LORE_AGENTS_CACHE (default: `lore-agents` in the temporary folder). To fetch them ahead of time:

    python -m eval.harness.install
"""
