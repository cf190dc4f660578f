import os
import socket

import httpx2
import pytest

from tests.agents.mcp.client import LORE, REQUEST, TOKEN, connected, http, listening, stdio


def status_of(url, **headers):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers["Accept"] = "application/json, text/event-stream"
    return httpx2.post(url, json=request, headers=headers, trust_env=False, timeout=60).status_code


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_stdio_from_a_subfolder(shop, mode):
    with connected(stdio(shop.path / "src"), mode=mode) as agent:
        assert "call lore_why" in agent.client.instructions
        assert REQUEST in agent.call("why", file="src/cart.py", line=2)
        assert REQUEST in agent.call("why", file="cart.py", line=2)
        assert REQUEST in agent.call("why", file="../src/cart.py", line=2)


def test_stdio_outside_a_repository_starts_and_says_so(tmp_path):
    with connected(stdio(tmp_path)) as agent:
        assert "not in a git repository" in agent.error("status")


def test_http_on_loopback_checks_host_and_origin(shop):
    with listening([*LORE, "mcp", "--http", "--repo", shop.path]) as url:
        for mode in ("legacy", "auto"):
            with connected(http(url), mode=mode) as agent:
                assert REQUEST in agent.call("why", file="src/cart.py:2")
        assert status_of(url, Host="localhost:1", Origin="http://localhost:6274") == 200
        for host in ("other.example", "localhost.other.example", "192.0.2.1", "a@localhost", "["):
            assert status_of(url, Host=host) == 421
        for origin in ("https://other.example", "null", "http://127.0.0.1.other.example"):
            assert status_of(url, Origin=origin) == 403


def test_a_token_is_asked_for_once_it_is_set(shop):
    command = [*LORE, "mcp", "--http", "--allow-host", "Lore.example:80"]
    with listening(command, cwd=shop.path, env={**os.environ, "LORE_MCP_TOKEN": TOKEN}) as url:
        assert status_of(url) == 401
        assert status_of(url, Authorization=f"Bearer {TOKEN}x") == 401
        assert status_of(url, Authorization=f"Bearer {TOKEN}", Host="lore.example") == 200
        assert status_of(url, Authorization=f"Bearer {TOKEN}", Host="other.example") == 421


@pytest.mark.parametrize(("token", "cause"), [("", "needs a token"), ("short", "16 or more")])
def test_another_address_needs_a_good_token(repo, monkeypatch, token, cause):
    monkeypatch.setenv("LORE_MCP_TOKEN", token)
    result = repo.lore("mcp", "--http", "--host", "0.0.0.0")
    assert result.code == 1
    assert cause in result.err


def test_a_taken_port_and_wrong_usage(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = repo.lore("mcp", "--http", "--port", taken.getsockname()[1])
    assert result.code == 1
    assert "choose another --port" in result.err
    assert repo.lore("mcp", "--port", "1").code == 2


def test_the_arguments_of_the_other_lore(shop, tmp_path):
    with connected(stdio(shop.path)) as agent:
        assert REQUEST in agent.call("history", path="src/cart.py", repo=str(shop.path))
        assert REQUEST in agent.call("ask", question="round each price", includeSuperseded=True)
        assert "leave out repo" in agent.error("status", repo=str(tmp_path))
