"""The story, files, diffs, the map and the graph, as the viewer asks for them."""

from types import SimpleNamespace


def text_of(rows):
    return ["".join(text for _, text in row) for row in rows]


def subjects(chapter):
    return [commit["subject"] for commit in chapter["commits"]]


def tiles(tile):
    return {tile["path"]: tile} | {k: v for x in tile["children"] for k, v in tiles(x).items()}


def test_the_overview_counts_every_commit_once(shop):
    overview = shop.viewer.get("overview")
    assert [overview[key] for key in ("name", "sessions", "commits", "traced")] == ["shop", 2, 4, 2]
    assert sum(overview["timeline"]["traced"]) == 2


def test_the_story_puts_commits_under_their_sessions_latest_first(shop):
    chapters = shop.viewer.get("story")["items"]
    assert [(x["session"] and x["session"]["session_id"], subjects(x)) for x in chapters] == [
        (None, ["Comment by hand", "Start the shop"]),
        (shop.retry.id, ["Retry charges"]),
        (shop.cart.id, ["Add the cart"]),
    ]
    assert chapters[2]["files"] == ["src/cart.py"]
    page = shop.viewer.get("story", offset=1, limit=1)
    assert page == {"items": chapters[1:2], "total": 3, "next_offset": 2}


def test_until_turns_every_view_back(shop, notes):
    def then(route, **parameters):
        return shop.viewer.get(route, until=shop.midway, **parameters)

    assert [subjects(x) for x in then("story")["items"]] == [["Add the cart"], ["Start the shop"]]
    file = then("file", file="src/cart.py")
    assert (file["rev"], file["total"]) == (shop.first, 4)
    assert then("file", file="src/pay/retry.py", status=404)["code"] == "absent"
    assert then("map")["files"] == then("files")["total"] == 2
    assert then("graph")["sessions"] == 1
    assert then("notes")["items"] == []


def test_a_commit_comes_with_its_turns_and_its_diff(shop):
    (source,) = shop.viewer.get("commit", sha=shop.first[:8])["sources"]
    assert (source["session"]["session_id"], source["turns"]) == (shop.cart.id, [1])
    (turn,) = shop.viewer.get("turns", id=shop.cart.id, offset=1, limit=1)["items"]
    assert turn["entries"][0]["text"] == "Add a cart that counts in cents"
    (file,) = shop.viewer.get("diff", sha=shop.first)["items"]
    added = [row for row in file["rows"] if row["mark"] == "+"]
    assert text_of(row["tokens"] for row in added)[0] == "class Cart:"
    assert {(row["session_id"], row["turn"]) for row in added} == {(shop.cart.id, 1)}


def test_pages_of_a_diff_add_up_to_the_whole(shop):
    files = {"a.txt": "one\n" * 9, "logo.png": b"\0\1", "src/cart.py": "class Cart:\n    pass\n"}
    sha = shop.repo.commit("Several", files)
    whole = shop.viewer.get("diff", sha=sha)
    pages = [
        shop.viewer.get("diff", sha=sha, offset=n, limit=4) for n in range(0, whole["total"], 4)
    ]
    pieces = [piece for page in pages for piece in page["items"]]
    assert {piece["file"] for piece in pieces} == set(files)
    assert [r for x in pieces for r in x["rows"]] == [r for x in whole["items"] for r in x["rows"]]
    removed = [r["tokens"] for x in pieces for r in x["rows"] if r["mark"] == "-"]
    assert text_of(removed)[-1] == "# Checked against the till."


def test_a_file_is_highlighted_across_pages(shop):
    shop.repo.commit("Doc", {"doc.py": '"""One\r\ntwo\r\n"""\r\nimport os\r\n' + "x" * 5000})
    page = shop.viewer.get("file", file="doc.py", offset=1, limit=3)
    assert page["items"][0] == [["string", "two"]]
    assert page["items"][2][0] == ["keyword", "import"]
    assert page["next_offset"] == 4
    (long,) = text_of(shop.viewer.get("file", file="doc.py", offset=4)["items"])
    assert long == "x" * 2000 + "…"


def test_blame_and_why_agree_with_the_command_line(shop):
    blame = shop.viewer.get("blame", file="src/cart.py")
    spans = [(x["first"], x["last"], x["session_id"]) for x in blame["stretches"]]
    assert spans == [(1, 4, shop.cart.id), (5, 5, None)]
    expected = shop.repo.json("why", f"{shop.repo.path}/src/cart.py:3")
    assert shop.viewer.get("why", file="src/cart.py", line=3) == expected
    assert blame["requests"] == [expected["attributions"][0]["prompt"]]


def test_answers_follow_edits_commits_and_forgetting(shop):
    def first_traced():
        stretches = shop.viewer.get("blame", file="src/cart.py")["stretches"]
        return next((x["first"] for x in stretches if x["session_id"]), None)

    assert (first_traced(), shop.viewer.get("story")["total"]) == (1, 3)
    shop.repo.write("src/cart.py", "import os\n" + shop.repo.read("src/cart.py"))
    assert first_traced() == 2
    shop.repo.commit("Import")
    assert shop.viewer.get("overview")["commits"] == 5
    assert shop.repo.lore("forget", shop.cart.id, "--yes").code == 0
    assert first_traced() is None
    assert shop.cart.id not in str(shop.viewer.get("story"))


def test_files_are_listed_by_folder_or_found_by_words(shop):
    entries = shop.viewer.get("files", folder="src")["items"]
    assert [(x["path"], x["folder"]) for x in entries] == [
        ("src/pay", True),
        ("src/cart.py", False),
    ]
    found = shop.viewer.get("files", q="RETRY src")["items"]
    assert [x["path"] for x in found] == ["src/pay/retry.py"]


def test_the_map_measures_text_files_and_follows_a_rename(shop):
    shop.repo.git("mv", "src/pay/retry.py", "src/pay/charges.py")
    shop.repo.commit("Rename", {"logo.png": b"\0\1"})
    found = tiles(shop.viewer.get("map"))
    assert {path: (x["traced"], x["lines"]) for path, x in found.items() if not x["folder"]} == {
        "README.md": (0, 3),
        "src/cart.py": (4, 5),
        "src/pay/charges.py": (4, 4),
    }
    assert list(tiles(shop.viewer.get("map", folder="src/pay"))) == [
        "src/pay",
        "src/pay/charges.py",
    ]
    assert shop.viewer.get("map", limit=1)["lines"] == 12


def test_the_map_and_the_graph_follow_code_that_moved_between_files(shop):
    cart, retry = shop.repo.read("src/cart.py"), shop.repo.read("src/pay/retry.py")
    shop.repo.commit("Move", {"src/pay/retry.py": "", "src/cart.py": cart + retry})
    root = shop.viewer.get("map", folder="src")
    assert (root["estimated"], tiles(root)["src/cart.py"]["traced"]) == (0, 8)
    assert shop.viewer.get("map", folder="src", refine=1) == root
    nodes = {x["id"] for x in shop.viewer.get("graph", focus="file:src/cart.py")["nodes"]}
    assert nodes >= {f"session:{shop.cart.id}", f"session:{shop.retry.id}"}


def test_the_graph_shows_a_renamed_file_once_and_a_deleted_one_still(shop):
    shop.repo.git("mv", "src/pay/retry.py", "src/pay/charges.py")
    shop.repo.git("rm", "-q", "src/cart.py")
    shop.repo.commit("Rename")

    def files(**moment):
        nodes = shop.viewer.get("graph", **moment)["nodes"]
        return {x["label"]: x["lines"] for x in nodes if x["kind"] == "file"}

    assert files() == {"src/pay/charges.py": 4, "src/cart.py": 4}
    assert files(until=shop.midway) == {"src/cart.py": 4}


def test_blame_takes_a_range_of_lines(shop):
    def spans(**lines):
        stretches = shop.viewer.get("blame", file="src/cart.py", **lines)["stretches"]
        return [(x["first"], x["last"], x["session_id"]) for x in stretches]

    assert spans(first=2, last=3) == [(2, 3, shop.cart.id)]
    assert spans(first=4, last=99) == [(4, 4, shop.cart.id), (5, 5, None)]
    assert spans(first=50) == []
    assert shop.viewer.get("blame", 400, file="src/cart.py", first=3, last=2)["error"]


def test_the_graph_joins_sessions_commits_files_and_notes(shop, notes):
    graph = shop.viewer.get("graph", focus="file:src/cart.py")
    old, new = (f"note:{note['id']}" for note in notes)
    assert {(link["source"], link["target"]) for link in graph["links"]} >= {
        (f"session:{shop.cart.id}", f"commit:{shop.first}"),
        (f"commit:{shop.first}", "file:src/cart.py"),
        (new, "file:src/cart.py"),
        (old, new),
    }
    assert shop.retry.id not in str(graph)


def test_a_large_graph_is_grouped_without_losing_anything(repo, serve):
    for n in range(45):
        code = "".join(f"price_of_blend_{n}_{size} = weigh({n}, {size})\n" for size in range(4))
        repo.session(f"Price blend {n}").write(f"tea/kind{n % 12}/blend{n}.py", code).commit(
            f"B{n}"
        )
    viewer = serve(repo)
    nodes = viewer.get("graph")["nodes"]
    for kinds in (("session", "period"), ("commit", "commits"), ("file", "folder")):
        members = [node["members"] for node in nodes if node["kind"] in kinds]
        assert len(members) <= 30
        assert sum(members) == 45
    period = next(node for node in nodes if node["kind"] == "period")
    opened = viewer.get("graph", focus=period["id"])["nodes"]
    assert sum(node["kind"] == "session" for node in opened) >= period["members"]


def test_notes_name_their_successors_and_places(shop, notes):
    old, new = notes
    listing = shop.viewer.get("notes")
    assert (listing["kinds"], listing["titles"][new["id"]]) == ({"decision": 2}, new["title"])
    assert shop.viewer.get("notes", kind="constraint")["items"] == []
    detail = shop.viewer.get("note", id=old["id"])
    assert detail["note"]["superseded_by"] == [new["id"]]
    assert detail["places"] == [{"anchor": "src/cart.py", "path": "src/cart.py", "folder": False}]


def test_an_empty_repository_has_empty_answers(repo, serve):
    viewer = serve(repo)
    assert viewer.get("overview")["timeline"] is None
    assert [viewer.get(route)["items"] for route in ("story", "files", "notes")] == [[], [], []]
    assert viewer.get("graph")["nodes"] == viewer.get("map")["children"] == []


def test_a_bare_repository_shows_its_head(shop, serve, tmp_path):
    shop.repo.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    viewer = serve(SimpleNamespace(path=tmp_path / "bare.git"))
    assert viewer.get("files")["total"] == viewer.get("map")["files"] == 3
    assert text_of(viewer.get("file", file="src/cart.py")["items"])[0] == "class Cart:"


def test_a_staged_file_that_is_gone_is_unreadable(shop):
    shop.repo.write("draft.py", "pass\n")
    shop.repo.git("add", "draft.py")
    (shop.repo.path / "draft.py").unlink()
    assert shop.viewer.get("file", 404, file="draft.py")["code"] == "unreadable"
