"""Small contexts, reasoning in the reply, and replies that run out of tokens."""

import json
import re

import pytest

THOUGHT = 'With nothing to record I would reply {"notes": []}, but there is a rule.'
PROSE = "The cart keeps its lines in order, and each of them has a price and a count. "


def talk(shop, sentence=PROSE, times=50):
    session = shop.session("Look at the cart")
    for number in range(times):
        session.ask(f"{number} {sentence * 10}")


def window(size, kept=None):
    def usage(prompt):
        tokens = len(prompt) // 4
        return {"prompt_tokens": tokens if tokens <= size else kept or size}

    return usage


def is_due(shop, model):
    return bool(shop.json(*model.flags, "--dry-run")["sessions"])


@pytest.mark.parametrize(
    "reply",
    [
        f"{THOUGHT}\n</think>\nANSWER",
        f"<think>{THOUGHT}</think>ANSWER",
        f"[THINK]{THOUGHT}[/THINK]```json\nANSWER\n```",
        f'A 3" disk. I end with </think> and then {THOUGHT}</think>ANSWER',
        "ANSWER",
    ],
)
def test_the_answer_follows_the_reasoning_and_may_quote_its_tag(shop, cents, rule, model, reply):
    rule["body"] = 'Floats drift, whatever follows "</think>" says.'
    model.replies = [reply.replace("ANSWER", json.dumps({"notes": [rule]}))]
    assert [note["title"] for note in shop.json(*model.flags)["notes"]] == [rule["title"]]


@pytest.mark.parametrize(
    ("reply", "finish", "cause"),
    [
        (THOUGHT, "length", "ran out of tokens"),
        (None, "length", "ran out of tokens"),
        ('</think>{"notes": [{"kind": "cons', "length", "ran out of tokens"),
        (f"<think>{THOUGHT}", "stop", "inside the model's reasoning"),
        (f"{THOUGHT}</think>", "stop", "no list of notes"),
    ],
)
def test_an_unfinished_reply_leaves_the_session_due(
    shop, cents, model, monkeypatch, reply, finish, cause
):
    monkeypatch.setattr("lore_why.distill.run._PAUSE_SECONDS", 0)
    model.replies, model.finish = [reply] * 3, finish
    result = shop.lore(*model.flags)
    assert (result.code, cause in result.err, is_due(shop, model)) == (1, True, True)


@pytest.mark.parametrize(
    ("usage", "times"),
    [(window(4096), 50), (window(4096), 19), (window(4096, 2050), 50), (window(5000), 70)],
)
def test_a_cut_prompt_leaves_the_session_due_and_the_advice_helps(shop, model, usage, times):
    talk(shop, times=times)
    model.usage = usage
    result = shop.lore(*model.flags)
    assert (result.code, is_due(shop, model)) == (1, True)
    advice = re.search(r"cut the text.*OLLAMA_CONTEXT_LENGTH.*(--max-chars) (\d+)", result.err)
    assert shop.lore(*model.flags, *advice.groups()).code == 0


@pytest.mark.parametrize(
    ("sentence", "usage"),
    [
        (PROSE, None),
        (PROSE, {"prompt_tokens": 0}),
        (PROSE, {"prompt_tokens": "many", "prompt_tokens_details": 3}),
        (PROSE, {"prompt_tokens": 5}),
        (PROSE, {"prompt_tokens": 1500, "prompt_tokens_details": {"cached_tokens": 9000}}),
        (PROSE, {"prompt_tokens": 1500, "cache_read_input_tokens": 9000}),
        ("=" * 40 + " " * 40, {"prompt_tokens": 1900}),
        ("购物车按顺序保存每一行，每行都有价格和数量。", {"prompt_tokens": 6500}),
    ],
)
def test_a_count_with_another_explanation_is_no_alarm(shop, model, sentence, usage):
    talk(shop, sentence)
    model.usage = lambda _: usage
    assert (shop.lore(*model.flags).code, len(model.calls), is_due(shop, model)) == (0, 1, False)


@pytest.mark.parametrize("first_count", [1500, 4096])
def test_nor_is_a_cache_that_the_server_does_not_mention(shop, model, first_count):
    talk(shop)
    cache = []

    def uncached(prompt):
        cache[:] = cache or [prompt[: -4 * first_count]]
        return {"prompt_tokens": len(prompt.removeprefix(cache[0])) // 4}

    model.usage = uncached
    assert (shop.lore(*model.flags).code, len(model.calls), is_due(shop, model)) == (0, 2, False)
