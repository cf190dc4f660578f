import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lore_why.search.ask import ask
from lore_why.search.passages import of_turn
from lore_why.store.workspace import Workspace


@pytest.mark.parametrize(
    ("title", "question"),
    [
        ("Failed payments are retried twice", "why retry a failing payment?"),
        ("Cap maxRetryCount at five", "max_retry_count"),
        ("Cap MAX_RETRY_COUNT at five", "retry count"),
        ("The retry count stops at five", "maxRetryCount"),
        ("Reuse the HTTPClient", "http client"),
        ("We host on GitHub", "github"),
        ("The configuration is read once", "config"),
        ("金额一律用整数存储，避免浮点误差", "为什么金额要用整数？"),
        ("缓存放在Redis里", "redis"),
        ("加锁以后再写入", "锁"),
        ("Цены храним в целых копейках", "почему цена в копейке?"),
        ("Счёт округляется вниз", "счет"),
        ("The café menu is cached", "cafe"),
        ("Never use eval", "use"),
    ],
)
def test_other_forms_of_a_word_are_found(note, found, title, question):
    note("Logs rotate daily")
    wanted = note(title)
    assert found(question) == [wanted]


def test_nothing_is_found_on_the_strength_of_question_words(repo, note):
    note("Why we use the cache", "--body", "It is what we decided on.")
    result = repo.lore("ask", "why do we use Kafka?")
    assert (result.code, result.out[:33]) == (0, "Nothing found. No text has Kafka.")


def test_a_name_that_a_large_history_never_mentions_means_no_answer(repo, found):
    session = repo.session("Cache the session list in memory")
    for number in range(400):
        session.ask(f"Tidy part {number} of the parser")
    assert found("Why is the session list cached?") == [session.id]
    assert found("Why is the session list cached in Redis or Memcached?") == []
    assert found("Is the session list in Redis or Memcached?", "--include-weak") == [session.id]


def test_any_text_is_a_safe_question(repo, note):
    wanted = note("Prices are integer cents")
    syntax = ['"', "'", "*", "(", "NEAR(", "OR", "body:", "^", "-", "\0", "\ud800", "_", "ｶ", "ั"]

    @given(st.lists(st.sampled_from(syntax) | st.text(max_size=8), max_size=6))
    @settings(suppress_health_check=list(HealthCheck))
    def check(parts):
        assert {x.id for x in ask(workspace, " ".join(parts)).results} <= {wanted}

    with Workspace(repo.path) as workspace:
        check()
        assert ask(workspace, '"cents" OR (price* ^').results[0].id == wanted
        assert ask(workspace, "cents " * 50_000).results[0].id == wanted


@given(st.text(" \n.。ab", max_size=3000))
def test_passages_lose_no_text(text):
    _, passages = of_turn([("reply", "", text * 20)], "")
    assert "".join("".join(x.text for x in passages).split()) == "".join((text * 20).split())
    assert all(len(x.text) <= 600 for x in passages)
