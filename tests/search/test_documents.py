"""Decision records and rule files are found and cited, and stay the team's own."""

import pytest

from lore_why.language.markdown import sections_of, status_of
from tests.support import everything_stored, needs_links, own_config

RULES = """# Working here

## Types

- Do NOT use `null`. Leave the optional field out.

## Builds

```sh
# not a heading
make release
```
"""
QUEUE = """# ADR-001: Orders go through a queue

## Status

{status}

## Decision

`enqueue_order` in shop/orders.py hands each order to the broker, so that a crash loses none.

## Alternatives considered

A cron job that sweeps the table. Rejected: orders waited up to a minute.
"""
ORDERS = "def enqueue_order(order):\n    return broker.publish(order)\n"
RECORD = "docs/adr/001-queue.md"


@pytest.fixture
def team(repo):
    files = {"AGENTS.md": RULES, RECORD: QUEUE.format(status="Accepted"), "shop/orders.py": ORDERS}
    repo.commit("Start", files | {"docs/guide.md": "# Guide\n\nA flamingo is pink.\n"})
    return repo


def best(repo, *arguments):
    return repo.json("ask", *arguments)["results"][0]


def test_a_rule_is_found_by_its_section(team, found):
    result = best(team, "why is null banned?")
    assert (result["type"], result["file"], result["line"]) == ("document", "AGENTS.md", 3)
    assert "Working here › Types" in team.lore("ask", "why is null banned?").out
    assert found("flamingo") == []
    assert team.json("note", "list")["notes"] == []


def test_a_record_has_the_status_that_it_states_now(team, found):
    assert best(team, "broker crash")["status"] == "accepted"
    team.write(RECORD, QUEUE.format(status="Superseded by [ADR-002](002-direct.md)"))
    assert "[superseded by ADR-002]" in team.lore("ask", "broker crash").out
    team.git("rm", "-qf", RECORD)
    assert found("broker crash") == []


def test_why_cites_a_record_that_names_the_symbol_or_the_file(team):
    team.commit("More", {"shop/tax.py": "RATE = 20\n", "other/orders.py": "LIMIT = 5\n"})
    [cited] = team.json("why", "shop/orders.py:2")["documents"]
    assert (cited["file"], cited["line"], cited["status"]) == (RECORD, 7, "accepted")
    assert cited["names"] == "enqueue_order"
    assert f"{RECORD}:7" in team.lore("why", "shop/orders.py:2").out
    assert team.json("why", "shop/tax.py:1")["documents"] == []
    assert team.json("why", "other/orders.py:1")["documents"] == []


@needs_links
def test_a_link_keeps_text_out(team, found, tmp_path):
    (outside := tmp_path / "outside.md").write_text("The walrus is a secret.\n")
    (team.path / "CLAUDE.md").symlink_to(outside)
    team.commit("Link")
    assert found("walrus") == []


def test_rules_keep_text_out(team, found):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    team.commit("More", {"web/AGENTS.md": f"# Deploying\n\nThe ostrich token is {key}\n"})
    assert key not in team.lore("ask", "ostrich").out
    assert found("ostrich") == ["web/AGENTS.md:1"]
    own_config('[exclude]\npaths = ["web/"]\n')
    assert found("ostrich") == []
    assert b"ostrich" not in everything_stored(team)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_as_windows_saves_it(team, encoding):
    text = QUEUE.format(status="Proposed").replace("\n", "\r\n")
    (team.path / RECORD).write_bytes(text.encode(encoding))
    result = best(team, "broker crash")
    assert (result["status"], result["line"]) == ("proposed", 7)


def test_sections_leave_out_front_matter_fenced_headings_and_lores_own_block():
    own = "<!-- lore-why:begin -->\n## lore\nAsk lore.\n<!-- lore-why:end -->\n"
    sections = sections_of(f"---\nglobs: '*'\n---\n{RULES}{own}")
    expected = [(6, "Working here › Types"), (10, "Working here › Builds")]
    assert [(x.line, x.heading) for x in sections] == expected
    assert sections[-1].text.endswith("```")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("**Status:** Accepted", "accepted"),
        ('---\nstatus: "rejected"\n---', "rejected"),
        ("| Status | Deprecated |", "deprecated"),
        ("The status page is accepted by all.", ""),
    ],
)
def test_ways_of_stating_a_status(text, status):
    assert status_of(text) == status


@pytest.mark.parametrize("question", ["what did we reject?", "Which approaches were ruled out"])
def test_rejections_are_listed_and_not_matched(team, note, found, question):
    redis = note("Cache prices in Redis", kind="rejected-approach")
    note("The gateway may reject a card")
    session = team.session("Use Decimal instead of fractions because the driver needs it")
    team.session("Reject an empty cart")
    assert found(question) == [redis, f"{RECORD}:11", session.id]
    assert found("what did we reject for prices?") == [redis]
    assert redis not in found("why does the gateway reject a card?")[:1]
