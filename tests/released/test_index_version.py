import json

import pytest

from tests.released.results import AGENTS, FILE, UPDATE, measure, unannounced_change


@pytest.mark.parametrize("agent", AGENTS)
def test_results_change_only_with_the_version_of_the_index(world, agent):
    then, now = json.loads(FILE.read_bytes()).get(agent, {}), measure(world, agent)
    advice = (
        unannounced_change(agent, then, now) or f"The version or the recording is new; {UPDATE}."
    )
    assert now == then, advice
