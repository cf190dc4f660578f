import pytest
import yaml

from lore_why.agents.guide import command_files, instructions, skill_files
from lore_why.store.workspace import Workspace
from tests.support import needs_links

GUIDE = ".lore/guide.md"
SKILLS = ["lore", *(f"lore-{x}" for x in ("note", "commit", "init", "onboard", "task", "improve"))]


def skills(repo):
    return skill_files(Workspace(repo.path))


def front_matter(text):
    return yaml.safe_load(text.split("---\n")[1])


def test_each_skill_is_short_and_says_when_to_use_it(repo):
    assert list(skills(repo)) == [f"{name}/SKILL.md" for name in SKILLS]
    for name, text in zip(SKILLS, skills(repo).values(), strict=True):
        assert front_matter(text)["name"] == name
        assert ". Use " in front_matter(text)["description"]
        assert len(text) < 2500
    assert len(instructions(None)) < 800


def test_a_section_of_the_project_replaces_that_one_alone(repo):
    repo.write(GUIDE, '# Our guide\n\n# Skill: lore-commit\n\nUse: "always" #1\n\nCite a ticket.\n')
    changed = {path for path, text in skills(repo).items() if text != skill_files(None)[path]}
    assert changed == {"lore-commit/SKILL.md"}
    assert front_matter(skills(repo)["lore-commit/SKILL.md"])["description"] == 'Use: "always" #1'
    assert "Cite a ticket." in command_files(Workspace(repo.path))["gca.md"]


def test_a_project_adds_a_skill_and_turns_one_off(repo):
    repo.write(GUIDE, "# Skill: lore-commit\n\n## skill: lore-release\n\nTo release.\n\nTag it.\n")
    assert "Tag it." in skills(repo)["lore-release/SKILL.md"]
    assert "lore-commit/SKILL.md" not in skills(repo)
    assert command_files(Workspace(repo.path)) == {}


def test_a_heading_in_a_code_block_starts_no_section(repo):
    text = "Like so:\n\n````\n```\n# Skill: lore\n```\n````\n"
    repo.write(GUIDE, f"# Instructions\n\n{text}")
    assert instructions(Workspace(repo.path)) == text
    assert skills(repo) == skill_files(None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_guide_saved_on_windows_is_read_and_extended(repo, encoding):
    repo.write(GUIDE, "# Instructions\r\n\r\nFrag zuerst.\r\nÜberall.".encode(encoding))
    assert repo.json("guide", "lore", "--write")["copied"] == ["lore"]
    assert instructions(Workspace(repo.path)) == "Frag zuerst.\nÜberall.\n"
    assert skills(repo) == skill_files(None)


def test_writing_the_guide_changes_no_skill_and_shows_up_in_git(repo):
    assert repo.json("guide", "--write")["copied"] == ["instructions", *SKILLS]
    assert repo.git("status", "--short", "-uall") == f"?? {GUIDE}"
    assert skills(repo) == skill_files(None)
    assert {section["source"] for section in repo.json("guide")["sections"]} == {"project"}
    assert repo.json("guide", "--diff") == {"diff": ""}


def test_writing_again_keeps_edits_and_the_diff_shows_them(repo):
    repo.lore("guide", "lore-note", "--write")
    repo.write(GUIDE, edited := repo.read(GUIDE).replace("One point a note.", "Be brief."))
    assert "Nothing to copy" in repo.lore("guide", "lore-note", "--write").out
    repo.lore("guide", "lore", "--write")
    assert repo.read(GUIDE).startswith(edited)
    lines = repo.lore("guide", "--diff").out.splitlines()
    assert [line for line in lines if line.startswith("+")] == [
        "+++ project/lore-note",
        "+   what breaks otherwise, in the body. Be brief.",
    ]
    assert "Be brief." in repo.lore("guide", "lore-note").out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Always ask first.\n", "has no section"),
        ("\n# Skill: ../../outside\n\nA.\n\nB.\n", "line 2"),
        ("# Skill: deploy\n\nA.\n\nB.\n", "like lore-release"),
        ("# Skill: lore\n\nOnly one paragraph.\n", "when to use it"),
        ("# Instructions\n\nA.\n# Instructions\n\nB.\n", "second section"),
        ("# Instructions\n<<<<<<< HEAD\nA.\n", "conflict markers"),
        ("# Instructions\n```sh\nls\n", "never ends"),
        ("<!-- lore guide format 2. -->\n# Instructions\n", "upgrade lore-why"),
        (b"# Instructions\n\xe9", "UTF-8"),
    ],
)
def test_a_guide_that_cannot_be_used_is_refused_and_left_alone(repo, content, message):
    repo.write(GUIDE, content)
    before = (repo.path / GUIDE).read_bytes()
    result = repo.lore("guide", "--write")
    assert result.code == 1
    assert message in result.err
    assert (repo.path / GUIDE).read_bytes() == before


@needs_links
def test_a_link_out_of_the_repository_is_neither_read_nor_written(repo, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("# Instructions\n\nPrivate.\n")
    (repo.path / ".lore").mkdir()
    (repo.path / GUIDE).symlink_to(outside)
    assert "link out of the repository" in repo.lore("guide").err
    assert repo.lore("guide", "--write").code == 1
    assert outside.read_text() == "# Instructions\n\nPrivate.\n"


def test_wrong_usage(repo):
    result = repo.lore("guide", "commit")
    assert result.code == 1
    assert "lore-commit" in result.err
    assert repo.lore("guide", "--write", "--diff").code == 2
