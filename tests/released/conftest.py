import pytest

from tests.released.world import RELEASES, World


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)
