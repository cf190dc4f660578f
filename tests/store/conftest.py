import pytest

from tests.samples import function


@pytest.fixture
def parts(repo):
    """A session whose archive file has three frames, as the hooks would leave it."""
    repo.commit("Start", {"README": "A shop.\n"})
    session = repo.session()
    for number in range(3):
        session.ask(f"Add part {number} for Wonderland").write(
            f"p{number}.py", function(f"p{number}")
        )
        session.commit(f"Part {number}")
        repo.lore("scan")
    return session
