import pytest

from lore_why.share.screening import Spoken, screen
from tests.samples import function


def found(text, by_user=True):
    spoken = [Spoken("s", 1, by_user, text)]
    return [(x.kind, x.match) for x in screen(spoken, ["class Stripe: 10.0.0.1"], {"Ana Lima"})]


@pytest.mark.parametrize(
    ("text", "kind", "match"),
    [
        ("the staging password is tulip-42 by the way", "secret", "tulip-42"),
        ("use Zq7k4Xb9k4Xb9k4Xb9k4Xb9 there", "secret", "Zq7k4Xb9k4Xb9k4Xb9k4Xb9"),
        ("mail ben@shop.test about it", "address", "ben@shop.test"),
        ("it runs on 10.2.3.4 now", "address", "10.2.3.4"),
        ("see db1.eu.corp for it", "address", "db1.eu.corp"),
        ("call +44 20 7946 0958", "address", "+44 20 7946 0958"),
        ("Ben said that it is slow", "name", "Ben"),
        ("this is Ana's module", "name", "Ana"),
        ("be quick, I see my dentist at five", "aside", "my dentist"),
    ],
)
def test_what_deserves_a_look(text, kind, match):
    assert found(text) == [(kind, match)]


@pytest.mark.parametrize(
    "text",
    [
        "Stripe says that 10.0.0.1 is down, and so is 127.0.0.1",
        "Run TestCheckpointV1Is2Slow3AfterRebase on 0f3a9c1e5b7d0f3a9c1e5b7d0f3a9c1e5b7d0f3a",
        "the password is required, and git@example.com is the remote",
    ],
)
def test_what_does_not(text):
    assert found(text) == []


def test_a_long_preview_is_one_screen_and_the_rest_is_a_flag_away(ana):
    for number in range(25):
        request = f"Add fee {number}, and mail user{number}@shop.test. " + "Take care. " * 20
        ana.session(f"{request}Finis{number}").write(f"f{number}.py", function(f"fee{number}"))
    ana.commit("Fees")
    ana.git("push", "-q")
    lines = ana.lore("share", "push", "--dry-run").out.splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80
    assert "25 sessions" in lines[0]
    assert "25 address" in lines[3]
    whole = ana.lore("share", "push", "--dry-run", "--full").out
    assert all(f"Finis{number}" in whole for number in range(25))
