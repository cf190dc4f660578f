"""Questions as people put them, which share little with their answers."""

import pytest

NOTES = {
    "cents": ("Prices are integer cents", "Float rounding cost the shop money."),
    "free": ("Shipping is free from 40 euros", "Smaller orders still pay 4.90."),
    "imports": ("Imports stay at the top of the file", "Lazy ones hid a cycle."),
    "timeout": ("超时时间固定为三十秒", "代理服务器会在一分钟后断开连接。"),
    "retries": ("Повторяем запрос не больше трёх раз", "Иначе сервер блокирует клиента."),
}
QUESTIONS = {
    "cents": "how should I represent a monetary amount in cents here?",
    "free": "what's the minimum basket value for free delivery?",
    "imports": "is it acceptable to write a local import within a function body?",
    "timeout": "为什么请求的超时设置得这么短？",
    "retries": "почему мы ограничили число повторов?",
}
UNRELATED = [
    "how do I make a banana cake",
    "why did we add dark mode to the mobile app",
    "why is the notebook environment on AWS so slow?",
    "熊猫喜欢吃什么？",
    "почему небо голубое?",
]


def test_one_telling_word_finds_a_note_in_a_short_history(repo, note, found):
    repo.session("Make the notebook show revenue").ask("Add a cart").ask("Add a footer")
    ids = {name: note(title, "--body", body) for name, (title, body) in NOTES.items()}

    assert {name: found(x) for name, x in QUESTIONS.items()} == {x: [y] for x, y in ids.items()}
    assert [question for question in UNRELATED if found(question)] == []


def test_a_note_that_fits_loosely_brings_no_chance_matches_along(repo, note, found):
    session = repo.session("Make the basket icon larger")
    for number in range(600):
        session.ask(f"Tidy part {number} of the parser")
    wanted = note("Shipping is free from 40 euros")
    assert found("is delivery free for a basket?")[0] == wanted
    assert found("when is delivery free of charge?") == [wanted]


@pytest.mark.parametrize(
    "question", ["why batch the bootstrap", "how big may a bootstrap batch be?"]
)
def test_a_note_on_the_subject_outranks_chatter_that_repeats_it(repo, note, found, question):
    for number in range(8):
        chatter = f"bootstrap batch {number} pushed, bootstrap batch done. " * 5
        repo.session(f"Run the bootstrap batch, take {number}").reply(chatter)
    body = "Hosts cap one push, and commits vary too much for a count to predict it. " * 12
    wanted = note("Batch a bootstrap by pack size", "--body", body)
    assert found(question)[0] == wanted


def test_a_file_name_finds_the_turn_that_edited_it(repo, note, found):
    session = repo.session("Raise the limit").write("shop/quota.py", "LIMIT = 9\n")
    repo.session("Lower the price").write("shop/price.py", "PRICE = 1\n")
    note("Prices are cents", "--files", "shop/price.py")
    assert found("quota.py") == [session.id]


def test_a_commit_is_found_by_its_id_at_any_length(repo, found):
    sha = repo.commit("Start")
    repo.commit("Go on")
    assert found(sha) == found(sha[:7]) == found(sha[:12]) == [sha]
