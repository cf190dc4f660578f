"""The SDK's own client, against the real server."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

LORE = [sys.executable, "-m", "lore_why"]
TOKEN = "a-token-for-the-tests"
CART = """\
def total_in_cents(prices):
    rounded_prices = [round(price * 100) for price in prices]
    cents_total = sum(rounded_prices)
    return cents_total
"""
TAX = """\
def tax_in_cents(net_cents, basis_points):
    scaled_amount = net_cents * basis_points
    rounded_half_up = (scaled_amount + 5_000) // 10_000
    return rounded_half_up
"""
REQUEST = "Round each price before summing, because the invoice must match its lines"


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def _call(self, name, arguments, failing):
        result = self.portal.call(self.client.call_tool, f"lore_{name}", arguments)
        [content] = result.content
        assert result.is_error == failing, content.text
        return content.text

    def call(self, name, /, **arguments):
        return self._call(name, arguments, False)

    def json(self, name, /, **arguments):
        return json.loads(self.call(name, json=True, **arguments))

    def error(self, name, /, **arguments):
        return self._call(name, arguments, True)


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal:
        client = Client(server, read_timeout_seconds=120, **options)
        with portal.wrap_async_context_manager(client):
            yield Agent(portal, client)


def stdio(directory):
    return StdioServerParameters(
        command=LORE[0], args=[*LORE[1:], "mcp"], cwd=directory, env=dict(os.environ)
    )


def http(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    client = httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120)
    return streamable_http_client(url, http_client=client)


@contextmanager
def listening(command, **options):
    """Start a server on a free port, and give its URL on loopback."""
    command = [*map(str, command), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            announcement = server.stderr.readline()
            port = re.search(r":(\d+)/mcp", announcement)
            assert port, announcement
            yield f"http://127.0.0.1:{port[1]}/mcp"
        finally:
            server.terminate()
