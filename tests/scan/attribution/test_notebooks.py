"""A cell's lines keep their writers, however the notebook is saved."""

from itertools import permutations

import pytest

from tests.samples import function, notebook, writers_of
from tests.scan.attribution.agents import AGENTS

NAME = "sales.ipynb"
TAX = function("tax", 2).replace("'field1'", '"Mehrwertsteuer für Tee"')
FEE, OWN = function("fee", 2), function("own", 2)
FORMS = {
    "lists": {},
    "strings": {"as_lists": False},
    "escaped": {"ensure_ascii": True, "indent": 4},
    "escaped strings": {"as_lists": False, "ensure_ascii": True, "indent": "\t"},
}


def edit_cell(session, old, new, *others):
    session.repo.write(NAME, notebook(new, *others, as_lists=False))
    arguments = {"notebook_path": f"{session.root}/{NAME}", "new_source": new.rstrip()}
    return session.call("NotebookEdit", arguments, details={"old_source": old.rstrip()})


def credits(repo, *words):
    return [writers_of(repo, NAME, each) for each in words]


@pytest.mark.parametrize("form", FORMS)
def test_a_cell_is_matched_in_the_form_in_which_it_is_committed(repo, form):
    repo.commit("Start", {NAME: notebook("orders.head()", OWN)})
    session = edit_cell(repo.session("Add tax"), "orders.head()", TAX, OWN)
    repo.write(NAME, notebook(TAX, OWN, **FORMS[form]))
    assert credits(repo, "tax_step1", "own_step1") == [{session.id}, {None}]
    repo.commit("Tax")
    assert credits(repo, "tax_step", "own_step") == [{session.id}, {None}]


@pytest.mark.parametrize(("first", "then"), list(permutations(FORMS, 2)))
def test_a_commit_that_saves_it_in_another_form_is_looked_through(repo, first, then):
    repo.commit("Start", {NAME: notebook(OWN, **FORMS[first])})
    session = repo.session("Add tax").write(NAME, notebook(OWN, TAX, **FORMS[first]))
    wrote = repo.commit("Tax")
    repo.commit("Run it", {NAME: notebook(OWN, TAX, printed=[7], **FORMS[then])})
    assert credits(repo, "tax_step1", "own_step1") == [{session.id}, {None}]
    lines = repo.json("blame", NAME)["lines"]
    assert {line["commit"] for line in lines if "tax_step" in line["text"]} == {wrote}


@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_that_saves_in_another_form_gets_only_what_it_changed(repo, agent):
    repo.commit("Start", {NAME: notebook(OWN, as_lists=False)})
    session = agent(repo, "Add tax").write(NAME, notebook(OWN + TAX, indent=2))
    session.commit("Tax")
    assert credits(repo, "tax_step", "own_step") == [{session.id}, {None}]


@pytest.mark.parametrize("commits_between", [True, False])
def test_each_line_of_a_cell_that_was_one_string_goes_to_its_own_writer(repo, commits_between):
    repo.write(NAME, notebook(OWN))
    sessions = []
    for old, new in ((OWN, OWN + TAX), (OWN + TAX, OWN + TAX + FEE)):
        if commits_between:
            repo.commit("So far")
        sessions.append(edit_cell(repo.session("Add a rule"), old, new))
    repo.commit("Rules")
    repo.commit("Open it in Jupyter", {NAME: notebook(OWN + TAX + FEE)})
    expected = [{None}, *({session.id} for session in sessions)]
    assert credits(repo, "own_step", "tax_step", "fee_step") == expected
    assert repo.json("report")["explained"] == (TAX + FEE).count("\n")


def test_a_notebook_on_one_line_is_read_too(repo):
    session = repo.session("Add tax").write(NAME, notebook(TAX, FEE, indent=None))
    repo.commit("Tax")
    repo.commit("Open it in Jupyter", {NAME: notebook(TAX, OWN, FEE)})
    assert credits(repo, "tax_step", "own_step", "fee_step") == [{session.id}, {None}, {session.id}]


def test_an_edit_of_the_text_inside_a_string_is_matched(repo):
    repo.commit("Start", {NAME: notebook(OWN + "done()", as_lists=False)})
    session = repo.session("Add a fee").edit(NAME, "done()", FEE.replace("\n", "\\n") + "done()")
    repo.commit("Fee", {NAME: notebook(OWN + FEE + "done()")})
    assert credits(repo, "fee_step", "own_step") == [{session.id}, {None}]


def test_a_cell_that_is_mostly_a_persons_change_is_not_the_sessions(repo):
    repo.commit("Start", {NAME: notebook("pass")})
    edit_cell(repo.session("Add tax"), "pass", TAX)
    repo.commit("Rules", {NAME: notebook(TAX + OWN + FEE, as_lists=False)})
    assert credits(repo, "own_step") == [{None}]


@pytest.mark.parametrize("form", ["lists", "strings"])
def test_a_line_of_a_notebook_can_be_rejected(repo, form):
    edit_cell(repo.session("Add tax"), "", TAX)
    repo.commit("Tax", {NAME: notebook(TAX, **FORMS[form])})
    [line] = (x["line"] for x in repo.json("blame", NAME)["lines"] if "tax_step1" in x["text"])
    repo.json("reject", f"{NAME}:{line}")
    assert credits(repo, "tax_step1") == [{None}]


@pytest.mark.parametrize("form", FORMS)
def test_a_line_taken_out_of_a_cell_is_explained(repo, form):
    repo.commit("Start", {NAME: notebook(OWN + TAX, **FORMS[form])})
    session = edit_cell(repo.session("Drop tax"), OWN + TAX, OWN)
    repo.commit("No tax", {NAME: notebook(OWN)})
    [credit] = repo.json("why", "--removed", "tax_step1")["attributions"]
    assert credit["session_id"] == session.id


def test_a_file_that_only_has_the_name_of_a_notebook_is_matched_as_text(repo):
    text = FEE + '"unfinished \\x \\ud800\n"\\ud800"\n<<<<<<< ours\n'
    session = repo.session("Add a fee").write(NAME, text)
    repo.commit("Fee")
    assert credits(repo, "fee_step") == [{session.id}]
