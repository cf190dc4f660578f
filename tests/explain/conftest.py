import pytest

RETRY = """\
def charge_with_retry(gateway, cents):
    key = make_idempotency_key(cents)
    for attempt in range(3):
        return gateway.charge(cents, idempotency_key=key)
"""


@pytest.fixture
def pay():
    """Has a session write pay.py."""
    return lambda session: session.write("pay.py", RETRY)


@pytest.fixture
def told(repo):
    """Commits, then gives the request behind a line and its excerpts by kind."""

    def ask(place="pay.py:2"):
        repo.commit()
        [found] = repo.json("why", f"{repo.path}/{place}")["attributions"]
        return found["prompt"], {each["kind"]: each["text"] for each in found["excerpts"]}

    return ask
