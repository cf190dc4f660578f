import pytest

from lore_parsers.syntax.shell.grammar import split_statements, without_quoted


@pytest.mark.parametrize(
    ("source", "statements"),
    [
        ("a && b || c; d |\n e\nf", ["a", "b", "c", "d |\n e", "f"]),
        (
            "a ';' \"&&\" $(b; c) # ;\n(d; e); { f; }",
            ["a ';' \"&&\" $(b; c) # ;", "(d; e)", "{ f; }"],
        ),
        ("cat <<E && a\nb; c\nE\nd", ["cat <<E && a\nb; c\nE", "d"]),
        ("for x in a; do b; done", ["for x in a", "do b", "done"]),
    ],
)
def test_statements_keep_their_brackets_and_here_documents(source, statements):
    assert [statement.strip() for statement in split_statements(source)] == statements


@pytest.mark.parametrize("source", ["a 'b; c", 'a "b; c', 'a "`n"; b "`n"', "$(" * 100])
def test_a_doubtful_command_is_not_split(source):
    assert split_statements(source) is None


def test_quoted_text_is_left_out_and_an_apostrophe_in_a_comment_quotes_nothing():
    source = "# it's\ncurl 'a' \"b $(c 'd')\" $'e\\'f' <<E | tar\ng\nE\nls"
    assert without_quoted(source).split() == ["#", "it's", "curl", "<<E", "|", "tar", "ls"]
