import shutil

from tests.support import needs_links

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def refusals(viewer, **parameters):
    return {viewer.get(x, 404, line=1, **parameters)["code"] for x in ("file", "blame", "why")}


def test_only_a_loopback_host_is_answered(repo, serve):
    viewer = serve(repo)
    hosts = {
        "localhost:9": 200,
        "[::1]": 200,
        "shop.test": 403,
        "localhost.shop.test": 403,
        "": 403,
    }
    for path in ("/", "/api/v1/overview"):
        assert {x: viewer.request(path, headers={"Host": x}).status for x in hosts} == hosts
    assert viewer.request("/api/v1/story", headers={"Sec-Fetch-Site": "same-site"}).status == 403


def test_it_is_read_only_and_every_answer_has_the_policy(repo, serve):
    viewer = serve(repo)
    asked = [("/", "GET"), ("/missing", "GET"), ("/api/v1/notes", "GET"), ("/api/v1/notes", "POST")]
    responses = [viewer.request(*each) for each in asked]
    assert [response.status for response in responses] == [200, 404, 200, 405]
    for response in responses:
        policy = response.getheader("Content-Security-Policy")
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy
    assert viewer.request("/../app.py").status == 404


def test_only_tracked_files_are_served(shop, tmp_path):
    shop.repo.write(".env", "COLOUR=green\n")
    (tmp_path / "outside.txt").write_text("private\n")
    for name in (".env", ".git/config", "../outside.txt", str(tmp_path / "outside.txt"), "src"):
        assert refusals(shop.viewer, file=name) == {"untracked"}
    shop.repo.git("stash", "--include-untracked")
    assert refusals(shop.viewer, file=".env", rev="stash^3") == {"not-found"}
    shop.viewer.get("diff", 404, sha="stash^3")


@needs_links
def test_links_are_not_followed(shop, tmp_path):
    (tmp_path / "retry.py").write_text("private\n")
    (shop.repo.path / "link").symlink_to(tmp_path / "retry.py")
    shop.repo.commit("Link")
    assert shop.viewer.get("file", file="link")["items"] == [[["", str(tmp_path / "retry.py")]]]
    shutil.rmtree(shop.repo.path / "src/pay")
    (shop.repo.path / "src/pay").symlink_to(tmp_path)
    assert refusals(shop.viewer, file="src/pay/retry.py") == {"untracked"}


def test_secrets_are_redacted_in_files_and_on_both_sides_of_a_diff(shop):
    added = shop.repo.commit("Add", {"deploy.txt": f"token {SECRET}\n"})
    answers = [shop.viewer.get(route, file="deploy.txt", line=1) for route in ("file", "why")]
    removed = shop.repo.commit("Remove", {"deploy.txt": "gone\n"})
    for answer in (*answers, *(shop.viewer.get("diff", sha=sha) for sha in (added, removed))):
        assert "[REDACTED]" in str(answer)
        assert SECRET not in str(answer)


def test_excluded_and_binary_files_are_not_shown(shop):
    settings = '[exclude]\npaths = ["vault/"]\n'
    files = {".lore/config.toml": settings, "vault/recipe.txt": "bergamot\n", "a.png": b"\0\1"}
    sha = shop.repo.commit("Hide", files)
    assert refusals(shop.viewer, file="vault/recipe.txt") == {"excluded"}
    assert "bergamot" not in str(shop.viewer.get("diff", sha=sha))
    assert shop.viewer.get("file", 404, file="a.png")["code"] == "binary"
