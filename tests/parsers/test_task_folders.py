import json

import pytest

from lore_parsers.events import Command, Refusal
from tests.parsers.reading import events_in, only, said, written
from tests.samples import function
from tests.support import own_config, stored

TASKS = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks"
SAVED = "The content was successfully saved.\n<final_file_content>\n{}</final_file_content>"


def user(*texts):
    return {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}


def in_xml(tool, result, /, **arguments):
    inside = "".join(f"<{name}>\n{value}\n</{name}>\n" for name, value in arguments.items())
    reply = f"<thinking>It is needed.</thinking>\n<{tool}>\n{inside}</{tool}>"
    return {"role": "assistant", "content": reply}, user(f"[{tool} for 'x'] Result:", result)


def natively(tool, result, /, **arguments):
    call = {"type": "tool_use", "id": tool, "name": tool, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": tool, "content": result}
    return {"role": "assistant", "content": [call]}, {"role": "user", "content": [answer]}


def lay(home, folder, *messages, time=1798200000):
    task = home / TASKS / "1798200000000"
    task.mkdir(parents=True)
    details = f"<environment_details>\n# Current Working Directory ({folder}) Files\n"
    history = [user("<task>\nAdd VAT\n</task>", details), *messages]
    (task / "api_conversation_history.json").write_text(json.dumps(history))
    shown = [{"say": "api_req_started", "ts": time * 1000 + n} for n in range(len(history))]
    (task / "ui_messages.json").write_text(json.dumps(shown))
    return events_in("cline", home)


@pytest.mark.parametrize("call", [in_xml, natively])
def test_only_a_saved_edit_counts(call, home):
    diff = "------- SEARCH\nold\n=======\n{}\n+++++++ REPLACE"
    denial = "The user denied this operation and said:\n<feedback>\nToo high.\n</feedback>"
    events = lay(
        home,
        "/shop",
        *call("write_to_file", SAVED.format("<task>No</task>"), path="a", content="<path>b</path>"),
        *call("replace_in_file", "The tool execution failed", path="a", diff=diff.format("bad")),
        *call("replace_in_file", denial, path="a", diff=diff.format("vat = 25")),
        *call("execute_command", "Command failed with exit code 2.", command="make"),
        *call("attempt_completion", "<feedback>\nAnd duty\n</feedback>", result="Done."),
    )
    assert written(events) == [("/shop/a", "<path>b</path>")]
    assert [refusal.lines for refusal in only(Refusal, events)] == [["vat = 25"]]
    assert [(x.text, x.failed) for x in only(Command, events)] == [("make", True)]
    assert sorted(x for x in said(events) if x[0] != "thought") == [
        ("feedback", "Too high."),
        ("prompt", "Add VAT"),
        ("prompt", "And duty"),
        ("reply", "Done."),
    ]


@pytest.mark.parametrize("call", [in_xml, natively])
def test_lines_are_explained_and_an_excluded_file_is_not_stored(call, home, repo):
    code, private = function("vat"), "the_key_is_under_the_mat"
    own_config('[exclude]\npaths = ["private.md"]\n')
    lay(
        home,
        repo.path,
        *call("write_to_file", SAVED.format(code), path="fees.py", content=code),
        *call("write_to_file", SAVED.format(private), path="private.md", content=private),
        *call("read_file", f"1 | {private}", path="private.md"),
        *call("execute_command", private, command="cat private.md"),
        time=repo.clock.tick(),
    )
    repo.commit("VAT", {"fees.py": code})
    assert private not in stored(repo)
    (found,) = repo.json("why", f"{repo.path}/fees.py:2")["attributions"]
    assert (found["agent"], found["prompt"]) == ("cline", "Add VAT")
