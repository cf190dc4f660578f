from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lore_why.review.markdown import literal

HOSTILE = "`` @octocat #1 <img src=x> [a](https://x.example) **b** |\n# c \x1b[2J /home/ann/x `"


def outside_code(markdown):
    """What a forge would search for links and mentions, and the kinds of markup."""
    blocks = MarkdownIt().parse(markdown)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    text = " ".join(x.content for x in tokens if x.type not in ("code_inline", "inline"))
    return text, {token.type for token in tokens}


@given(st.text(alphabet="`\\*_[]()<>&@#|~ \n\r\t\x1b\u2028ab"))
def test_any_text_stays_in_one_code_span(text):
    outside, kinds = outside_code(f"- x {literal(text)} y")
    assert outside.split() == ["x", "y"]
    assert "code_inline" in kinds


def test_nobody_s_text_becomes_markup(shop):
    shop.json("note", "--kind=constraint", "--title", HOSTILE, "--body", HOSTILE, "--files=./")
    shop.commit(f"{HOSTILE}\n\n{HOSTILE}", {"old.txt": "one line\n"})
    (shop.path / "old.txt").unlink()
    code = shop.read("cart.py").replace("self", "basket")
    shop.session(f"Write the basket {HOSTILE}").write("@octocat `b`.py", code)
    shop.commit(f"{HOSTILE}\n\nConstraint: {HOSTILE}", {"[a](b) @octocat.txt": "by hand\n"})

    markdown = shop.lore("review", "HEAD^", "--format", "markdown").out

    outside, kinds = outside_code(markdown)
    assert markdown.count("octocat") >= 7
    assert not any(x in outside for x in ("octocat", "img", "example", "#1"))
    assert not kinds & {"link_open", "image", "html_inline", "strong_open"}
    assert not any(x in markdown for x in ("@octocat", "\x1b", "/home/ann"))


def test_a_huge_change_fits_in_a_comment(shop):
    rules = "\n".join(f"Constraint: Rule {n} {'of the shop ' * 30}" for n in range(300))
    shop.commit(f"Many rules\n\n{rules}", {f"{n}.txt": f"{n}\n" for n in range(12)})

    markdown = shop.lore("review", "HEAD^", "--format", "markdown").out

    assert len(markdown) < 65_536
    assert "and 2 more" in markdown
    assert "Rule 299" in shop.lore("review", "HEAD^", "--format", "markdown", "--all").out
