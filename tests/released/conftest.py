import pytest

from tests.released.snapshot import unpack
from tests.released.world import RELEASES, World
from tests.support import Repo


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def clone(world, release):
    """The clone in which the release was used most, as the working directory of its user."""
    unpack(world, release, "dev")
    with world.acting_as() as home:
        yield Repo(home / "shop")
