"""Real clients for `lore mcp` and `lore serve`."""

import json
import os
import re
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.released.shapes import observe


class Mcp:
    def __init__(self, world, portal, client):
        self.world, self.portal, self.client = world, portal, client

    def offers(self):
        """Such as tools, resources and prompts."""
        return sorted(self.client.server_capabilities.model_dump(exclude_none=True))

    def tools(self):
        """Without descriptions, which may be reworded."""
        tools = {}
        for tool in self.portal.call(self.client.list_tools).tools:
            listed = tool.model_dump(by_alias=True, exclude_none=True, exclude={"description"})
            for argument in listed["inputSchema"]["properties"].values():
                argument.pop("description", None)
            tools[listed.pop("name")] = listed
        return tools

    def observe(self, step):
        arguments = json.loads(self.world.fill(json.dumps(step["with"])))
        result = self.portal.call(self.client.call_tool, step["tool"], arguments)
        status = "error" if result.is_error else "ok"
        seen = observe(step, status, result.content[0].text)
        return seen | ({"structured": True} if result.structured_content else {})


@contextmanager
def mcp_client(world, command):
    program, *words = map(str, command)
    server = StdioServerParameters(command=program, args=words, env=dict(os.environ))
    with start_blocking_portal() as portal:
        client = Client(server, read_timeout_seconds=120)
        with portal.wrap_async_context_manager(client):
            yield Mcp(world, portal, client)


@contextmanager
def viewer(world):
    """Gives a function that requests a step's address, and observes the answer."""
    command = [world.executable, "serve", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())
            assert port, "`lore serve` did not print its address"
            yield lambda step: _request(world, int(port[1]), step)
        finally:
            server.kill()


def _request(world, port, step):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        address = world.fill(step["address"])
        connection.request(step.get("method", "GET"), address, headers=step.get("headers", {}))
        response = connection.getresponse()
        seen = observe(step, response.status, response.read().decode())
    return {**seen, "type": response.headers.get_content_type()}
