import pytest

from lore_why.agents.mcp.server import build_server
from tests.agents.mcp.client import CART, REQUEST, connected


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"README.md": "A shop, described by a person.\n"})
    session = repo.session(REQUEST).reply("I will round each price to whole cents.")
    session.write("src/cart.py", CART).commit("Sum in cents")
    return repo


@pytest.fixture
def agent(shop):
    with connected(build_server(str(shop.path))) as agent:
        yield agent
