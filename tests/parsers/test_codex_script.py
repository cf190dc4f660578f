import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers.codex.script import tool_calls


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r'await tools.apply_patch("a\n\"b\" \u00e9 \ud83d\ude00 \x41")', 'a\n"b" é 😀 A'),
        (r"tools.apply_patch('it\'s' + ' ok')", "it's ok"),
        (
            "const n = 'x'; const p = `a\n${n} \\${n} \\` $5`\ntools.apply_patch(p)",
            "a\nx ${n} ` $5",
        ),
        (r"tools.apply_patch(String.raw`a\n${'`'}`)", "a\\n`"),
        ('let p = "a"; p += "b"; tools.apply_patch(p)', "ab"),
        ('const l = ["a",]; l.push("b"); tools.apply_patch(l.join("\\n"))', "a\nb"),
        ('let p = ""; for (const x of ["a", "b"]) { p += x } tools.apply_patch(p)', "ab"),
        ('// tools.apply_patch("no")\nx.split(/["\']/); tools.apply_patch(/* " */ "yes")', "yes"),
        ("text(\"tools.apply_patch('no')\"); tools.apply_patch('yes')", "yes"),
        ('tools.apply_patch("a" + unknown)', ""),
        ('tools.apply_patch("a".repeat(2))', ""),
        ('const a = "x"; tools.apply_patch(a ? "b" : "c")', ""),
        ('let p = "a"; for (const x of load("k")) p += "b"; tools.apply_patch(p)', ""),
    ],
)
def test_a_patch_is_read_only_when_its_text_is_certain(source, text):
    assert tool_calls(source) == [("apply_patch", text)]


@pytest.mark.parametrize(
    "source",
    [
        'await Promise.all([tools.exec_command({cmd: "a"}), tools.exec_command({"cmd": `b`})])',
        'for (const cmd of ["a", "b"]) text(await tools.exec_command({cmd}));',
        'const l = [[1, "a"], [2, "b"]]; l.map(async ([n, cmd]) => tools.exec_command({cmd}))',
        '[{c: "a"}, {c: "b"}].forEach(x => { tools.exec_command({cmd: x.c}) })',
    ],
)
def test_commands_are_found_in_lists_and_loops(source):
    assert tool_calls(source) == [("exec_command", {"cmd": "a"}), ("exec_command", {"cmd": "b"})]


def test_a_script_that_doubles_a_text_forever_is_given_up():
    source = 'let p = "ab";' + "p += p;" * 80 + "tools.apply_patch(p)"
    assert tool_calls(source) == [("apply_patch", "")]


@given(st.text(), st.booleans())
def test_any_json_string_reads_back(text, ascii_only):
    source = f"tools.apply_patch({json.dumps(text, ensure_ascii=ascii_only)})"
    assert tool_calls(source) == [("apply_patch", text)]


PIECES = [*"()[]{}`'\"\\/+=,.;", "${", "=>", "for (const x of ", "x.map(", "tools.a(", "x", "²"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_broken_scripts_never_raise(source):
    assert all(isinstance(argument, str | dict) for _, argument in tool_calls(source))


def test_a_patch_may_be_a_sum_of_thousands_of_lines():
    source = "tools.apply_patch(" + " + ".join(['"é\\n"'] * 5000) + ")"
    assert tool_calls(source) == [("apply_patch", "é\n" * 5000)]


def test_a_functions_parameter_hides_a_variable_of_its_name():
    source = 'const p = "outer"; async function send(p) { return tools.apply_patch(p) }'
    assert tool_calls(source) == [("apply_patch", "")]


def test_calls_after_a_syntax_error_are_found():
    source = 'const key = [REDACTED:token];\nawait tools.apply_patch("a");'
    assert tool_calls(source) == [("apply_patch", "a")]


@pytest.mark.parametrize(
    "tail",
    [
        "(" * 5000 + ")" * 5000,
        "x" + ".y" * 5000,
        "const l = [1, 2, 3, 4, 5, 6, 7, 8, 9];" + "for (const x of l) " * 12 + "x",
    ],
    ids=["nesting", "members", "loops"],
)
def test_an_explosive_script_keeps_what_came_before(tail):
    assert tool_calls(f'tools.apply_patch("a");{tail}') == [("apply_patch", "a")]


@pytest.mark.parametrize("opening", ["/* ", "x=/["])
def test_a_script_that_would_take_quadratic_time_is_given_up(opening):
    assert tool_calls('tools.apply_patch("a");' + opening * 200_000) == []
