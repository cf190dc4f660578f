"""A real server on loopback, a small shop for it to show, and the browsers."""

import http.client
import json
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from lore_why.text import iso_time
from lore_why.viewer.server import address, create_server, listen

expect.set_options(timeout=20_000)
CART = """class Cart:
    def total_in_cents(self, items):
        subtotal = sum(item.price_in_cents for item in items)
        return subtotal + shipping_cost(subtotal)
"""
RETRY = """def charge_with_retry(gateway, order):
    for attempt in range(MAXIMUM_ATTEMPTS):
        outcome = gateway.charge(order, key=order.idempotency_key)
    return outcome.receipt_number
"""


class Viewer:
    def __init__(self, listener, server, thread):
        self._server, self._thread = server, thread
        self.url, self.port = address(listener), listener.getsockname()[1]

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def request(self, path, method="GET", headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            connection.request(method, path, headers=headers or {})
            response = connection.getresponse()
            response.text = response.read().decode(errors="replace")
            return response
        finally:
            connection.close()

    def get(self, route, status=200, **parameters):
        response = self.request(f"/api/v1/{route}?{urlencode(parameters)}")
        assert response.status == status, response.text
        return json.loads(response.text)


@pytest.fixture
def serve():
    """Call it with a Repo."""
    with ExitStack() as stack:

        def start(repo):
            listener, server = stack.enter_context(listen(0)), create_server(repo.path.resolve())
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return Viewer(listener, server, thread)

        yield start


@pytest.fixture
def shop(repo, serve):
    """A person's commit, two sessions' commits, and a person's comment."""
    repo.commit("Start the shop", {"README.md": "# Shop\n\nSells tea to people who like tea.\n"})
    cart = repo.session("Add a cart that counts in cents").reply("I will use **integers**.")
    cart.write("src/cart.py", CART).reply("The cart is done.")
    first = cart.commit("Add the cart")
    midway = iso_time(repo.clock.tick())
    retry = repo.session("Retry a charge that timed out").write("src/pay/retry.py", RETRY)
    second = retry.commit("Retry charges")
    repo.commit("Comment by hand", {"src/cart.py": f"{CART}# Checked against the till.\n"})
    facts = {"cart": cart, "retry": retry, "first": first, "second": second, "midway": midway}
    return SimpleNamespace(repo=repo, viewer=serve(repo), **facts)


@pytest.fixture
def notes(shop):
    """A decision, and the one that supersedes it."""
    add = ("note", "--kind", "decision", "--files", shop.repo.path / "src/cart.py", "--title")
    old = shop.repo.json(*add, "Shipping is a flat rate")
    body = ("--body", f"Replaces [[{old['id']}]].")
    return old, shop.repo.json(*add, "Large orders ship free", *body, "--supersedes", old["id"])


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    from eval.viewer import launched

    with launched(request.param) as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, a policy violation or an outside request fails the test."""
    faults = []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def open_page(viewer, place, **options):
            options = {"viewport": {"width": 1440, "height": 900}, "locale": "en-US", **options}
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", note)
            page.on("request", lambda x: x.url.startswith(viewer.url) or faults.append(x.url))
            page.goto(f"{viewer.url}#/{place}")
            return page

        yield open_page
    assert faults == []
