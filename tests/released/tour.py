"""What a release is asked when its interface is recorded. Add to it as the interface grows.

The record keeps each step beside its answer, so tests never read this file. A step may have:

    run, shell   lore's arguments, or a script that prepares for later steps
    stdin        lore's input
    as, in       who runs it, and in which folder of their home
    name         keeps the answer's id, for later steps to use as $name
    pin          paths whose values must stay; with # before one, their number
    keep         a path and fields of its objects; each such row must stay, and more may come
    says         words that the answer must hold
"""


def run(words, pin="", **more):
    return {"run": words, **({"pin": pin} if pin else {}), **more}


def shell(script, **more):
    return {"shell": script, **more}


def tool(name, pin="", /, **arguments):
    return {"tool": f"lore_{name}", "with": arguments, **({"pin": pin} if pin else {})}


def get(address, pin="", **more):
    address = address if address.startswith("/") else f"/api/v1/{address}"
    return {"address": address, **({"pin": pin} if pin else {}), **more}


MATE, OUTSIDE = {"as": "mate"}, {"in": "."}
CART, RETRIES = "6a1c2c0f-52c8-40f9-948a-e1da6856d2e3", "46ef7441-646b-4302-b69f-473faa51b352"
_GIT_AI_NOTE = """\
shop/gifts.py
  0123456789abcdef 1-2
---
{"schema_version": "authorship/3.0.0", "base_commit_sha": "", "prompts": {"0123456789abcdef":
{"agent_id": {"tool": "cursor", "id": "c1", "model": "gpt-5"}, "human_author": "Ann"}}}"""

PREPARE = [
    shell(
        f"""cp -R "$recordings/claude-code/home/." ..
git clone -q --bare "$recordings/claude-code/repo.bundle" "$world/origin.git"
git clone -q "$world/origin.git" .
printf 'def wrap_gift(order):\\n    return order.with_ribbon()\\n' >shop/gifts.py
sed /MAX_ITEMS_PER_ORDER/d shop/config.py >config && mv config shop/config.py
sed 's/ = /=/' shop/shipping.py >shipping && mv shipping shop/shipping.py
git add -A
git commit -qm 'Wrap gifts' -m 'Constraint: Ribbons are paper
Rejected: Plastic film | it cannot be composted'
git notes --ref=ai add -m '{_GIT_AI_NOTE}'
git push -q origin HEAD"""
    ),
    run("scan --json", ".sessions"),
    run("entity create Basket -d 'What is being bought' --files shop/cart.py --json"),
    run(
        "note --kind decision --title 'Prices are floats' --files shop/cart.py "
        "--valid-from 2025-01-01 --json",
        ".status .source",
        name="old",
    ),
    run(
        "note --kind constraint --title 'Prices are integer cents' --body 'Not [[$old]].' "
        "--files shop/cart.py::Cart,shop/config.py --anchor entity:Basket --supersedes $old "
        f"--session {CART} --message m1 --valid-from 2026-01-01 --json",
        ".anchors",
        name="rule",
    ),
    run(
        "note create --kind rejected-approach --title 'Caching prices in Redis' --private "
        "--body 'See [[$rule]].' --files shop/ --source agent --json",
        ".source",
        name="private",
    ),
]

_ASKING = [
    run("why shop/cart.py:17 --json", ".attributions[].session_id"),
    run("why shop/payments.py:4-12 --rev HEAD~1 --include-weak --json"),
    run("why shop/gifts.py:1 --json", ".git_ai.agent"),
    run("why cart.py:17", says="double click", **{"in": "shop/shop"}),
    run("why .gitignore:1"),
    run("why shop/shipping.py:1 --json", "#.steps[]"),
    run("blame shop/shipping.py --json"),
    run("history shop/gifts.py --json"),
    run("blame shop/cart.py --json", "#.lines[]"),
    run("blame shop/gifts.py --json"),
    run("history shop/cart.py --json", "#.commits[]"),
    run("history shop/cart.py -n1 --json", "#.commits[]"),
    run("show 46ef7441 --json"),
    run("show 6a1c2c0f:1 --json", "#.turns[]"),
    run("show HEAD~1 --json"),
    run("sessions --json", "#.sessions[]"),
    run("sessions --agent claude-code -n 2 --json", "#.sessions[]"),
    run("ask integer cents --no-embeddings --json"),
    run("search cart --type commit --type note -n 20 --json"),
    run("ask xylophone --json", ".unknown_words"),
    run("ask cart --include-weak --json", "#.results[]"),
    run("ask --file shop/cart.py --kind Constraint --json", ".results[].type"),
    run("status --json"),
    run("go --json"),
    run("sample --json", "#.samples[]"),
    run("sample -n 2 --seed 1 --tier strong --json", "#.samples[]"),
    run("review HEAD~3..HEAD --json"),
    run("review HEAD^! --format json"),
    run("review HEAD^! --format markdown", says="##"),
    run("review HEAD^! --fail-on rejected-approach,constraint"),
    run("review HEAD^! --fail-on unexplained --fail-on constraint"),
    run("export"),
    run("export --format jsonl --json"),
    run("export --format agent-trace"),
    run("export --format git-ai", says="authorship/3.0.0"),
    run("export --format git-ai --write --json", "#.notes[] #.kept[]"),
    run("brief --json"),
    run("brief --file shop/cart.py --format text", says="integer cents"),
    run("guard shop/cart.py --json"),
    run("remind cache prices in Redis --json"),
    *(run(x) for x in ("blame shop/cart.py", "history shop/cart.py", "show 6a1c2c0f", "sessions")),
    *(run(x) for x in ("", "status", "sample", "ask cents", "review HEAD^!", "stats", "note list")),
]
_PLACES_OF_FLAGS = [
    run("--repo shop why shop/cart.py:17", says="double click", **OUTSIDE),
    run("why --repo=shop shop/cart.py:17", says="double click", **OUTSIDE),
    run("--repo=shop note list", says="integer cents", **OUTSIDE),
    run("note --json --repo shop list", "#.notes[]", **OUTSIDE),
    run("--repo shop", **OUTSIDE),
    run("", says="why", **OUTSIDE),
    run("--version", says="lore "),
    run("-h", says="blame"),
    run("help share push", says="--whole"),
    *(run(f"completion {x}", says="lore-why") for x in ("bash", "zsh", "fish")),
]
_MISTAKES = [
    run("status", **OUTSIDE),
    *map(run, ("why absent.py:1", "why shop/cart.py:999", "show ffffffff", "note show absent")),
    *map(run, ("why", "why shop/cart.py", "nonsense", "status --nonsense", "note --title A")),
    *map(run, ("sessions -n 0", "sessions --agent x", "export --format x", "serve --port 65536")),
    *map(run, ("distill", "distill --max-chars 1", "mcp --port 1", "setup --agent x", "share")),
    *map(run, ("forget 46ef7441", "restore absent.zip", "review --fail-on x", "completion x")),
]
_NOTES = [
    run("note list --json", "#.notes[]"),
    run("note list --all --json", "#.notes[]"),
    run("note list --status superseded --status ACTIVE --source human --json", "#.notes[]"),
    run("note list --as-of 2025-06-01 --json", ".notes[].title"),
    run("note show $rule --json"),
    run("note edit $rule --json"),
    run("note --kind decision --title Tins --body - --json", ".body", stdin="Light.", name="tins"),
    run("note --kind decision --title Tins --body Light. --json", ".duplicate"),
    run(
        "note update $tins --add-anchor shop/tins.py --add-anchor gone.py --valid-until 2999-01-01 "
        "--json",
        ".anchors",
    ),
    run("verify --json"),
    run("ci --json"),
    run("ci --allow-broken-anchors"),
    run("rename-anchor gone.py Makefile --json"),
    shell("git mv shop/tins.py shop/cans.py"),
    run("verify --fix --json"),
    run("verify"),
    run("note update $tins --body '' --remove-anchor Makefile --json", ".anchors .body"),
    run("note delete $tins -y --json"),
    run("note accept $private --json"),
    run("entity list --json"),
    run("entity show basket --json"),
    run("entity create Tin --json"),
    run("entity update Tin --name Can -d Metal --add-anchor shop/cans.py --json", ".name"),
    run("entity remove Basket"),
    run("entity remove Can --json"),
    run("symbols shop/cart.py --json"),
    run("stats --json"),
    shell("echo '<<<<<<< ours' >.lore/notes/broken.md"),
    run("status --json", "#.broken_notes[]"),
    run("reindex --json"),
    shell("rm .lore/notes/broken.md"),
    run("reindex --all --json"),
]
_REPLY = (
    '{"notes": [{"kind": "decision", "title": "Money is counted in whole numbers", "body": "Why.",'
    ' "quote": "floats cost us money last year", "files": ["shop/cart.py"]}, {"title": "None"}]}'
)
MODEL = shell(
    f"printf '#!/bin/sh\\ncat <<END\\n%s\\nEND\\n' '{_REPLY}' >../model; chmod +x ../model"
)
_DISTILLING = [
    MODEL,
    run("distill --backend claude --command ../model --dry-run --max-sessions 2 --json"),
    run("distill --backend claude --command ../model --session 6a1c2c0f -y --json"),
    run("distill --no-model --json"),
]
_COMMITTING = [
    shell("git reset -q --soft HEAD~2"),
    run("commit --draft --json"),
    shell("git reset -q --soft ORIG_HEAD"),
    run(
        "commit -F - --dry-run",
        says="Tested: pytest",
        stdin={"intent": "A", "trailers": {"Tested": ["pytest"]}},
    ),
    run("commit -m A --tested one --tested two --dry-run", says="Tested: one\nTested: two"),
    run("commit -m 'Call tins cans' --rejected 'jars | they break' --confidence high --json -- -a"),
    run("validate HEAD --json"),
    run("validate --json", stdin="Subject\n"),
    run("validate HEAD~2..HEAD --strict --json"),
    run("validate -q -F -", stdin="Subject\n\nConfidence: total\n"),
    run("validate --install-hook --json"),
    run("validate --uninstall-hook --json"),
]
_SETTING_UP = [
    run("guide --json"),
    run("guide instructions --write --json"),
    run("guide --diff --json"),
    run("init --rules-file A.md --rules-file B.md --json"),
    run("init --remove --json"),
    run("hook install --agent codex --json"),
    run("hook uninstall --agent codex --json"),
    run("setup --agent claude,codex --agent pi --dry-run --json", ".agents"),
    run("setup --agent other --block --json"),
    run("guard --hook", stdin="not JSON"),
    run("doctor --json", "#.failures[]"),
    run("setup --remove --json"),
]
_SHARING = [
    run("share withhold 4403441b 3daf1f7a --json"),
    run("share withhold --undo 3daf1f7a --json"),
    run("share push -n --json"),
    run("share push --raw"),
    run("share push"),
    run("share push --whole 6a1c2c0f -y --json"),
    shell('git clone -q "$world/origin.git" .', **MATE),
    run("share pull --json", **MATE),
    run("why shop/cart.py:17 --json", ".attributions[].shared_by", **MATE),
    run("share withdraw f9400a36 --yes --json"),
    run("share status --json"),
    run("ci --push --json", ".pushed", **MATE),
]
_CORRECTING = [
    run("reject shop/cart.py:17 --json"),
    run("reject shop/cart.py:17 --undo --json"),
    run("forget 46ef7441 -y --json"),
    run("backup ../shop.zip --json"),
    run("restore $world/dev/shop.zip --json", **MATE),
    run("scan --broad --no-graph --transcripts ../.claude --max-commits 5 --json"),
    run("scan --all --json"),
    run("demo --json"),
]
COMMANDS = [
    *(*_ASKING, *_PLACES_OF_FLAGS, *_MISTAKES, *_NOTES, *_DISTILLING),
    *(*_COMMITTING, *_SETTING_UP, *_SHARING, *_CORRECTING),
]

_EVENT = ".hookSpecificOutput.hookEventName"
_DECISION = f"{_EVENT} .hookSpecificOutput.permissionDecision"
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "shop/cart.py"}}
DECIDED = (
    '{"type": "user", "message": {"role": "user", "content": '
    '"We decided to ship only within Europe, because customs cost too much."}}'
)
HOOKS = [
    run("brief --format hook-json", _EVENT, stdin={"session_id": "a"}, says="integer cents"),
    run("--repo shop brief --format=hook-json", _EVENT, stdin={}, **OUTSIDE),
    run("remind --hook", _EVENT, stdin={"prompt": "Cache the prices in Redis"}, says="Redis"),
    run("guard --hook", _DECISION, stdin={"session_id": "b", **EDIT}, says="integer cents"),
    run("guard --hook", stdin={"session_id": "b", **EDIT}),
    run("guard --hook --block", _DECISION, stdin={"session_id": "c", **EDIT}),
    run("guard --hook --nonsense", stdin="not JSON"),
    run("guard --hook", stdin=EDIT, **OUTSIDE),
    run("remind --nonsense", stdin=""),
    run("hook compact", stdin={"session_id": "b"}, says="integer cents"),
    shell(f"echo '{DECIDED}' >../said.jsonl"),
    run("hook stop", ".decision", stdin={"session_id": "d", "transcript_path": "../said.jsonl"}),
]

_JSON = {"json": True, "max_tokens": 25_000}
TOOLS = [
    tool("why", ".attributions[].session_id", file="shop/cart.py", line=17, **_JSON),
    tool("why", file="shop/gifts.py:1-2", rev="HEAD", include_weak=True, **_JSON),
    {**tool("why", path="shop/cart.py", line=17, rev=None, repo="."), "says": "<lore-evidence"},
    tool("why", file="absent.py", line=1),
    tool("why"),
    tool("ask", question="integer cents", **_JSON),
    tool("ask", query="cents", includeSuperseded=True, context="shop/cart.py,shop/tins.py"),
    tool("history", "#.commits[]", file="shop/cart.py", limit=2, **_JSON),
    tool("history", ".truncated", file="shop/cart.py", json=True, max_tokens=200),
    tool("status", **_JSON),
    tool("get_notes", file="shop/cart.py", status="all", **_JSON),
    tool("get_notes", id="$rule", **_JSON),
    tool("list_entities", **_JSON),
    tool("list_symbols", file="shop/cart.py", **_JSON),
    tool(
        "note", ".source .anchors", kind="decision", title="Tins", anchors="Makefile,db/", **_JSON
    ),
    tool("update_note", ".status", id="$private", status="archived", **_JSON),
    tool("rename_anchor", old="Makefile", new="README.md", **_JSON),
    tool("create_entity", name="Tin", description="Metal", files=["shop/tins.py"], **_JSON),
    tool("nonsense"),
]

_PAGE = "#.items[] .total .next_offset"
_LONG_AGO = "until=2025-06-01"
ROUTES = [
    *map(get, ("/", "/style.css", "overview", "status", "story", f"session?id={RETRIES}")),
    get("story?offset=1&limit=2", _PAGE),
    get(f"story?{_LONG_AGO}", _PAGE),
    get(f"turns?id={RETRIES}&offset=1&limit=4", _PAGE),
    get("commit?sha=c7dd524"),
    get("diff?sha=c7dd524&offset=1&limit=30", _PAGE),
    get("files?folder=shop&offset=1&limit=2", _PAGE),
    get("files?q=cart", _PAGE),
    get(f"files?{_LONG_AGO}", _PAGE),
    get("file?file=shop/cart.py&rev=88815fc&offset=1&limit=5", _PAGE),
    get(f"file?file=shop/cart.py&{_LONG_AGO}", ".code"),
    get(
        "blame?file=shop/cart.py&rev=HEAD&first=16&last=17", ".stretches[].first .stretches[].last"
    ),
    get("why?file=shop/cart.py&line=17&rev=HEAD&include_weak=1", ".attributions[].session_id"),
    get("graph"),
    get("graph?focus=file:shop/cart.py", ".focus.id"),
    get(f"graph?{_LONG_AGO}", ".commits"),
    get("map?refine=1"),
    get("map?folder=shop&limit=3", ".path #.children[]"),
    get(f"map?{_LONG_AGO}", ".files"),
    get("notes"),
    get("notes?kind=constraint&offset=1&limit=1", _PAGE),
    get(f"notes?{_LONG_AGO}", _PAGE),
    get("note?id=$rule"),
    get("search?q=integer+cents"),
    get("search?q=cart&limit=1&until=2999-01-01", "#.results[]"),
    *(get(x, ".code") for x in ("nonsense", "why", "session?id=x", "file?file=absent.py")),
    get("status", ".code", method="POST"),
    get("status", ".code", headers={"Host": "example.com"}),
    get("status", ".code", headers={"Sec-Fetch-Site": "cross-site"}),
]
