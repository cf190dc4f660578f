"""What a release stored opens whole, without the transcripts."""

import pytest

from tests.released.shapes import replay
from tests.released.snapshot import unpack
from tests.released.world import RELEASES, frozen

SCENES = [(release, name) for release in RELEASES for name in frozen(release, "stored")["scenes"]]


@pytest.mark.parametrize(("release", "name"), SCENES)
def test_it_gives_the_answers_that_the_release_gave(world, release, name):
    scene = frozen(release, "stored")["scenes"][name]
    unpack(world, release, *scene["needs"])
    if any(step.get("run") == "guard --hook" for step in scene["steps"]):
        # Its silence shows what it remembers having said, so it must have nothing new to say.
        settings = world.folder / "dev/.config/lore/config.toml"
        settings.write_text(settings.read_text().replace("[guard]", "[guard]\ndeliberate = false"))
    faults = replay(scene["steps"], world.observe)
    assert not faults, faults
