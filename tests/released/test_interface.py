"""Whatever a release offered is still offered. Additions are fine."""

import pytest

from tests.released.flags import accepts, heeds_repo, kind_of
from tests.released.servers import mcp_client, viewer
from tests.released.shapes import lost_values, replay
from tests.released.world import frozen


@pytest.fixture
def shop(world, release):
    faults = replay(frozen(release, "commands")["prepare"], world.observe)
    assert not faults, faults
    with world.acting_as():
        yield world


def lost_flags(world, command, record):
    for flag, kind in record["flags"].items():
        if (today := kind_of(world, command, flag)) != kind:
            yield f"{flag} was a {kind}, and is {today}"
    for position in record.get("repo_at", []):
        if not heeds_repo(world, command, record["arguments"], position):
            yield f"--repo is not heeded after {position} of the command's words"
    for flag, choices in record.get("choices", {}).items():
        for choice in choices:
            if not accepts(world, command, [*record["arguments"], flag, choice]):
                yield f"{flag} {choice} is refused"


def test_commands_keep_their_flags(world, release):
    with world.acting_as():
        faults = "\n".join(
            f"lore {command}: {fault}"
            for command, record in frozen(release, "flags").items()
            for fault in lost_flags(world, command, record)
        )
    assert not faults, faults


def test_commands_keep_their_exit_codes_and_fields(shop, release):
    faults = replay(frozen(release, "commands")["steps"], shop.observe)
    assert not faults, faults


def test_hooks_keep_their_answers(shop, release):
    faults = replay(frozen(release, "hooks"), shop.observe)
    assert not faults, faults


def narrowed(then, now):
    """A tool may come to take more, and to require less."""
    schema, today = then["inputSchema"], now["inputSchema"]
    for name in set(today.get("required", [])) - set(schema.pop("required", [])):
        yield f"{name} is now required"
    for name, argument in schema["properties"].items():
        current = today["properties"].get(name, {})
        for old, new in (
            (argument, current),
            (argument.get("items", {}), current.get("items", {})),
        ):
            choices = old.pop("enum", [])
            for choice in set(choices) - set(new.get("enum", choices)):
                yield f"{name} no longer takes {choice}"
    yield from lost_values(then, now)


def test_mcp_keeps_its_tools(shop, release):
    record = frozen(release, "mcp")
    with mcp_client(shop, [shop.executable, "mcp"]) as client:
        offers, tools = client.offers(), client.tools()
        faults = replay(record["steps"], client.observe)
    assert set(record["offers"]) <= set(offers)
    assert set(record["tools"]) <= set(tools)
    assert not [(x, y) for x, then in record["tools"].items() for y in narrowed(then, tools[x])]
    assert not faults, faults


def test_the_viewer_keeps_its_routes(shop, release):
    with viewer(shop) as request:
        faults = replay(frozen(release, "routes"), request)
    assert not faults, faults
