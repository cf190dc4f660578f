"""Secrets that reach the store by a side way are not in it either."""

import pytest

from tests.scan.attribution.agents import AGENTS, Codex
from tests.support import Repo, own_config, stored

PASSWORD = "hunter2hunter9Zk"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"


@pytest.fixture(params=AGENTS)
def agent(request, repo):
    repo.commit("Start")
    return lambda place=repo, root=None: request.param(place, "Look around", root)


def test_a_trim_does_not_part_a_secret_from_its_name(repo, agent):
    session = agent()
    for size in range(470, 500, 4):
        for named in (f"Authorization: Bearer {PASSWORD}", f'"password": "{PASSWORD}"'):
            session.shell("cat page", f"{'word ' * 400}{named} {'y' * size}")
    assert "word word" in (text := stored(repo))
    assert PASSWORD not in text


def test_the_end_of_a_key_whose_header_was_trimmed_away(repo, agent):
    agent().shell("cat bundle", "A note.\n" * 200 + f"{KEY_LINE}\n" * 20)
    assert "[REDACTED]" in (text := stored(repo))
    assert KEY_LINE not in text


def test_another_projects_branch_and_remote(repo, agent, tmp_path):
    other = Repo(tmp_path / "other")
    other.commit("Another start")
    session = agent(other, "/gone/project")
    session.shell("git status", "On branch takeover-of-acme")
    session.shell("git remote -v", f"origin\thttps://example.com/a.git?t={PASSWORD} (fetch)")
    assert "takeover" not in (text := stored(repo))
    assert PASSWORD.lower() not in text.lower()


def test_an_excluded_file_that_is_written_edited_and_read(repo, agent):
    own_config('[exclude]\npaths = ["prices.csv"]\n')
    session = agent().write("prices.csv", "mug,HIDDEN\n").edit("prices.csv", "mug", "HIDDEN cup")
    session.shell("echo HIDDEN >> prices.csv").shell("cat prices.csv", "HIDDEN")
    session.shell("cat stock.csv", "VISIBLE")
    text = stored(repo)
    assert "VISIBLE" in text
    assert "HIDDEN" not in text


def test_a_session_that_codex_imported_is_not_stored_again(repo):
    session = Codex(repo, "Before")
    session.row("event_msg", type="task_started", turn_id="external-import-turn-1")
    session.item("UserMessage", content=[{"type": "text", "text": "HIDDEN request"}])
    session.reply("[external_agent_tool_result]\nHIDDEN\n[/external_agent_tool_result]")
    session.row("event_msg", type="task_complete", turn_id="external-import-turn-1")
    session.row("event_msg", type="thread_name_updated", thread_name="HIDDEN title")
    session.ask("VISIBLE request")
    text = stored(repo)
    assert "VISIBLE" in text
    assert "HIDDEN" not in text


def test_the_output_of_a_command_that_the_user_typed(repo):
    own_config('[exclude]\npaths = ["prices.csv"]\n')
    codex, claude = Codex(repo, "Look"), repo.session("Look")
    hits = "prices.csv:1:HIDDEN\nstock.csv:1:VISIBLE"
    for command, output in (("cat prices.csv", "HIDDEN"), ("grep -rn mug .", hits)):
        result = f"<result>\nExit code: 0\nOutput:\n{output}\n</result>"
        text = f"<user_shell_command>\n<command>\n{command}\n</command>\n{result}"
        codex.row("response_item", type="message", role="user", content=[{"text": text}])
        claude.ask(f"<bash-input>{command}</bash-input>").ask(
            f"<bash-stdout>{output}</bash-stdout>"
        )
    text = stored(repo)
    assert text.count("VISIBLE") >= 2
    assert "HIDDEN" not in text
