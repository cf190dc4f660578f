"""Settings, clones and files that break tools which read git's output."""

import json
import unicodedata

import pytest

from tests.samples import authors, by, function
from tests.support import Repo, needs_odd_names

TAX = function("tax")


def written(repo, name="cart.py", subject="Add tax"):
    session = repo.session("Add tax").write(name, TAX)
    repo.commit(subject)
    return session


@pytest.mark.parametrize(
    "setting",
    [
        "diff.noprefix true",
        "diff.mnemonicPrefix true",
        "diff.context 0",
        "color.ui always",
        "color.diff always",
        "diff.external false",
        "i18n.logOutputEncoding UTF-16",
        "blame.ignoreRevsFile missing",
        "diff.orderFile missing",
        "log.showSignature true",
        "format.pretty oneline",
    ],
)
def test_settings(repo, setting):
    repo.commit("Start", {"cart.py": "# Cart\n"})
    session = written(repo, subject="Налог")
    repo.git("config", *setting.split())
    assert authors(repo, "cart.py") == by(session, TAX)
    assert repo.json("history", "cart.py")["commits"][0]["subject"] == "Налог"


def test_inherited_variables(repo, tmp_path, monkeypatch):
    session, other = written(repo), Repo(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other.path))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    assert authors(repo, "cart.py") == by(session, TAX)


def test_sha256(tmp_path):
    repo = Repo(tmp_path / "new", None, "--object-format=sha256")
    session = repo.session("Add tax").write("cart.py", TAX)
    sha = session.commit("Add tax")
    answer = repo.json("why", "cart.py:2")
    assert (len(sha), answer["commit"]["sha"], answer["attributions"][0]["via"]) == (64, sha, "sha")


def test_repository_without_commits(repo):
    assert repo.json("scan")["commits"] == 0
    session = repo.session("Add tax").write("cart.py", TAX)
    assert authors(repo, "cart.py") == by(session, TAX)
    assert repo.json("status")["coverage"]["commits"] == 0


def test_partial_clone_fetches_nothing_and_catches_up_later(repo, tmp_path):
    early = written(repo, "old.py")
    repo.git("rm", "-q", "old.py")
    repo.commit("Remove it")
    late = repo.session("Add shipping").write("cart.py", function("shipping"))
    repo.commit("Add shipping")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), tmp_path / "partial")
    partial = Repo(tmp_path / "partial")
    objects = partial.git("count-objects", "-v")
    assert authors(partial, "cart.py") == by(late, function("shipping"))
    assert partial.json("status")["blind_spots"]["incomplete"] == 2
    assert partial.git("count-objects", "-v") == objects
    partial.git("show", "HEAD~2")
    partial.lore("scan")
    assert early.id in partial.lore("export", "--format", "jsonl").out


def test_crlf(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    repo.commit("Add tax", {"cart.py": TAX.replace("\n", "\r\n")})
    assert authors(repo, "cart.py") == by(session, TAX)


@pytest.mark.parametrize(
    ("encoding", "word"), [("latin-1", "café"), ("gbk", "税率"), ("shift_jis", "消費税")]
)
def test_legacy_encodings(repo, encoding, word):
    code = TAX.replace("field", word)
    session = repo.session("Add tax").write("cart.py", code)
    repo.commit("Add tax", {"cart.py": code.encode(encoding)})
    assert authors(repo, "cart.py") == by(session, code)


ODD = ['a"b\\c.py', "tab\there.py", "[id]*.py", "a:1.py"]


@pytest.mark.parametrize(
    "name",
    ["购物车.py", "my cart.py", "-x.py", *(pytest.param(x, marks=needs_odd_names) for x in ODD)],
)
def test_file_names(repo, name):
    session = written(repo, name)
    assert authors(repo, f"./{name}") == by(session, TAX)
    assert json.loads(repo.lore("export", "--format", "jsonl").out)["path"] == name


def test_decomposed_name(repo):
    session = repo.session("Add tax").write("café.py", TAX)
    (repo.path / "café.py").rename(repo.path / unicodedata.normalize("NFD", "café.py"))
    repo.commit("Add tax")
    assert authors(repo, "café.py") == by(session, TAX)


def test_binary_and_huge_files_beside_code(repo):
    repo.write("logo.png", b"\x89PNG\0" * 1000)
    repo.write("data.csv", b"1,2,3,4,5,6,7,8,9\n" * 600_000)
    session = written(repo)
    assert authors(repo, "cart.py") == by(session, TAX)
    result = repo.lore("why", "logo.png:1")
    assert (result.code, "binary" in result.err) == (1, True)


def test_gits_index_and_status_are_left_alone(repo):
    written(repo)
    repo.write("cart.py", TAX + "# More\n")
    (repo.path / "cart.py").touch()
    status, index = repo.git("status", "--short"), repo.path / ".git/index"
    before = index.stat().st_mtime_ns, index.read_bytes()
    for command in (["scan"], ["why", "cart.py:7"], ["blame", "cart.py"], ["status"]):
        assert repo.lore(*command).code == 0
    assert (index.stat().st_mtime_ns, index.read_bytes()) == before
    assert repo.git("status", "--short") == status
