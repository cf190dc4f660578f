import pytest

from lore_why.explain.assent import chosen, substance
from lore_why.explain.explanation import request_for
from lore_why.store.workspace import Workspace

QUESTION = "The gateway times out and we lose orders. What would you do?"
PROPOSAL = "I suggest retrying the charge with one idempotency key. Shall I?"
FILLER = "\n\n".join(f"Paragraph {n} is about the weather in the warehouse." for n in range(20))


def slash(name, arguments=""):
    return f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>"


@pytest.mark.parametrize(
    "text",
    [
        *("yes", "3", "go on", "👍", "LGTM!", "ok, let’s do that", "fix them all", "c)", "1+2"),
        *("yes, make a new branch, do meaningful commits", "/superpowers:execute-plan"),
        *("Ja, mach das bitte", "oui, vas-y", "sí, adelante", "да, давай", "продолжай", "네"),
        *("好的，继续", "はい、お願いします", "方案2", "evet, devam et"),
        *("continuw", "porceed", "all four", "sorry, I mistyped, continue"),
    ],
)
def test_assent_has_no_substance(text):
    assert substance(text) == 0


@pytest.mark.parametrize(
    "text",
    ["fix lint", "yes, but in UTC", "/fix rounding", "修复登录错误", "добавь тест", "fix 404"],
)
def test_a_short_request_has_substance(text):
    assert substance(text) > 0


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("let's do B", ["b"]),
        ("implement 1,2 and 3.", ["1", "2", "3"]),
        ("the second one", ["2"]),
        ("try option 2 with a longer timeout", ["2"]),
        ("skip 5, 7 and do the rest", []),
        ("yes, all 3", []),
        ("retry 3 times", []),
    ],
)
def test_chosen_options(text, labels):
    assert chosen(text) == labels


@pytest.mark.parametrize("assent", ["yes", "好的", "ndiyo"])
def test_assent_leads_to_the_request_and_the_proposal(repo, pay, told, assent):
    pay(repo.session(QUESTION).reply(PROPOSAL).ask(assent))
    assert told() == (QUESTION, {"proposal": PROPOSAL, "assent": assent})


def test_go_on_does_not_hide_the_proposal(repo, pay, told):
    session = repo.session(QUESTION).reply(PROPOSAL).ask("yes")
    pay(session.reply("I ran out of time.").ask("go on"))
    assert told() == (QUESTION, {"proposal": PROPOSAL, "assent": "yes"})


def test_a_number_picks_from_the_options_and_not_from_the_findings(repo, pay, told):
    reply = (
        "1. The gateway is slow\n2. We charge the gateway once\n\n**Options:**\n"
        "1. **Queue it** - for later\n2. **Try three times** - safe with one key\n\nWhich?"
    )
    pay(repo.session(QUESTION).reply(reply).ask("2"))
    assert told()[1]["proposal"] == "Options: 2. Try three times - safe with one key"


def test_a_number_can_name_an_item_of_an_earlier_turn(repo, pay, told):
    session = repo.session("Review the checkout for me.")
    session.reply("1. The logo is blurry\n2. A retry lacks an idempotency key").ask("fix 1")
    pay(session.write("logo.svg", "<svg/>\n").reply("The logo is sharp.").ask("now 2"))
    assert "lacks an idempotency key" in told()[1]["proposal"]


def test_a_slash_command_and_its_skill_are_walked_past(repo, pay, told):
    session = repo.session(QUESTION).reply(PROPOSAL).ask(slash("execute-plan"))
    pay(session.ask("Base directory for this skill: /skills\n\nAlways obey the skill."))
    prompt, excerpts = told()
    assert (prompt, excerpts["assent"]) == (QUESTION, "/execute-plan")
    assert "obey" not in str(excerpts)


def test_a_command_after_finished_work_is_the_request(repo, pay, told):
    session = repo.session("Make the logo sharper, please.").write("logo.svg", "<svg/>\n")
    pay(session.ask(slash("simplify")))
    assert told()[0] == "/simplify"


def test_compaction_is_walked_past(repo, pay, told):
    session = repo.session(QUESTION).reply(PROPOSAL)
    pay(session.row("user", "The user likes tea.", isCompactSummary=True).ask("continue"))
    assert told()[0] == QUESTION


def test_a_summary_is_never_the_users_words(repo, pay, told):
    summary = "The logo is done.\n\nStill to do: charge_with_retry needs an idempotency key."
    pay(repo.session().row("user", summary, isCompactSummary=True))
    assert told() == ("", {"recap": " ".join(summary.split())})
    [found] = repo.json("why", f"{repo.path}/pay.py:2")["attributions"]
    assert [each["role"] for each in found["excerpts"]] == ["assistant"]


def test_a_plan_gives_its_purpose_and_the_section_about_the_code(repo, pay, told):
    plan = (
        "Implement the following plan:\n\n# Safer checkout\n\n## Context\n\nOrders get lost.\n\n"
        f"## Weather\n\n{FILLER}\n\n## Payments\n\nIn `pay.py`, reuse one idempotency key."
    )
    pay(repo.session(plan))
    prompt, excerpts = told()
    assert prompt == "Implement the plan: Safer checkout. Orders get lost."
    assert excerpts["plan"] == "Payments: In `pay.py`, reuse one idempotency key."


def test_the_question_after_a_pasted_log_is_kept(repo, pay, told):
    log = "\n".join(f"12:00:{n} ERROR upstream=pay status=504" for n in range(40))
    pay(repo.session(f"{log}\n\nwhy do we lose these orders?"))
    assert told()[0].endswith(" … why do we lose these orders?")


def test_a_standing_prompt_gives_its_task_and_the_item_ticked_off(repo, pay, told):
    repo.commit(files={"TODO.md": "- [ ] Survive slow gateways\n- [ ] Sharpen the logo\n"})
    session = repo.session(f"You are a careful agent.\n\n{FILLER}\n\n## Task\n\nDo TODO.md.")
    pay(session).edit("TODO.md", "[ ] Survive slow gateways", "[x] Survive slow gateways")
    assert told() == ("Do TODO.md.", {"checklist": "Survive slow gateways"})


def test_a_follow_up_shows_what_it_follows(repo, pay, told):
    pay(repo.session(QUESTION).reply(PROPOSAL).ask("yes, but three attempts"))
    assert told() == ("yes, but three attempts", {"earlier": QUESTION, "context": PROPOSAL})


def test_the_agents_words_are_those_about_this_code(repo, pay, told):
    session = repo.session(QUESTION).reply("Nobody may be billed twice, so one key is shared.")
    report = f"{FILLER}\n\n- `pay.py`: `charge_with_retry` makes three attempts in all\n- A logo"
    pay(session).reply(report)
    excerpts = told()[1]
    assert excerpts["said"] == "Nobody may be billed twice, so one key is shared."
    assert excerpts["closing"].startswith("`pay.py`: `charge_with_retry` makes three attempts")


def test_words_that_announced_another_file_are_left_out(repo, pay, told):
    pay(repo.session(QUESTION).reply("First the blurry logo.").write("logo.svg", "<svg/>\n"))
    assert told()[1] == {}


@pytest.mark.parametrize(
    ("place", "kind", "text"),
    [
        ("orders.py:2", "earlier", "Use the retry helper when placing orders."),
        (
            "orders.py:10",
            "correction",
            "No inline imports, keep the import at the top of the file.",
        ),
        ("config.py:6", "earlier", "Log every payment timeout so support can see them."),
        ("orders.py:6", "task", "In shop/orders.py make place_order raise ValueError"),
    ],
)
def test_corrections_and_tasks_in_a_recording(recording, place, kind, text):
    repo = recording("claude-code")
    [found] = repo.json("why", f"{repo.path}/shop/{place}")["attributions"]
    [excerpt] = [each for each in found["excerpts"] if each["kind"] == kind]
    assert excerpt["text"].startswith(text)
    assert excerpt["role"] == ("assistant" if kind == "task" else "user")


def test_the_request_is_found_in_the_session_that_this_one_continues(repo, pay):
    first = repo.session(QUESTION).reply(PROPOSAL)
    second = pay(repo.session("go on"))
    first.ask("Sharpen the blurry logo instead.")
    assert repo.lore("scan").code == 0
    with Workspace(repo.path) as workspace:
        db = workspace.db
        db.execute("UPDATE sessions SET continues = ? WHERE id = ?", (first.id, second.id))
        assert request_for(db, db.execute("SELECT id FROM edits").fetchone()[0]) == QUESTION


def test_a_reply_to_an_interruption_is_no_report(repo, pay, told):
    session = pay(repo.session(QUESTION))
    refusal = "The user doesn't want to proceed; the user said:\nwait, I must rebase"
    session.call("Bash", {"command": "make"}, lambda: refusal, failed=True)
    session.reply("Understood, pausing until your rebase is over.")
    assert told() == (QUESTION, {})


def test_unrelated_talk_before_a_short_request_is_left_out(repo, pay, told):
    session = repo.session("Which holiday destinations would you recommend for winter?")
    pay(session.reply("Somewhere warm.").ask("ok now add a shipping fee"))
    assert told() == ("ok now add a shipping fee", {})


def test_a_slash_command_after_an_answered_aside_is_the_request(repo, pay, told):
    session = repo.session("Is the pull request open already?").reply("Yes, it is number 12.")
    pay(session.ask("<command-name>/code-review</command-name>"))
    assert told()[0] == "/code-review"


def test_a_pasted_review_comment_is_given_by_its_words(repo, pay, told):
    code = "    key = make_key(cents); retries = {};\n" * 20
    words = "A fresh key for each attempt bills the customer twice."
    pay(repo.session(f"pay.py\nComment on lines +2 to +4\n{code}\n{words}"))
    assert told()[0] == words


def test_a_chore_is_titled_by_what_it_made_or_by_a_later_request(repo, pay):
    pay(repo.session("Create a PR")).commit("Retry payments")
    repo.session("Commit and push all changes").reply("Done.").ask(QUESTION)
    titles = [each["title"] for each in repo.json("sessions")["sessions"]]
    assert titles == [QUESTION, "Create a PR: Retry payments"]
