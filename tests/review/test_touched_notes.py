import pytest


def constrain(repo, anchor, *more, commit=True):
    note = repo.json(
        "note", "--kind", "constraint", "--title", "Money is cents", "--files", anchor, *more
    )
    if commit:
        repo.commit("Note the rule")
    return note


def change(repo, old="item.cents", new="item.price", path="cart.py"):
    return repo.commit("Change the cart", {path: repo.read(path).replace(old, new)})


def touched(repo, revisions="HEAD^..HEAD"):
    notes = repo.json("review", revisions)["notes"]
    gate = repo.lore("review", revisions, "--fail-on", "constraint")
    assert gate.code == any(note["kind"] == "constraint" for note in notes)
    assert gate.out
    return [(note["title"], note["change"], note["touched"]) for note in notes]


@pytest.mark.parametrize("anchor", ["cart.py", "*.py", "./"])
def test_a_constraint_on_changed_code_closes_the_gate(shop, anchor):
    constrain(shop, anchor)
    change(shop)
    assert touched(shop) == [("Money is cents", None, ["cart.py"])]


def test_other_files_and_other_kinds_leave_it_open(shop):
    constrain(shop, "README.md")
    shop.json("note", "--kind", "rejected-approach", "--title", "Floats", "--files", "cart.py")
    shop.commit("Note")
    change(shop)
    assert touched(shop) == [("Floats", None, ["cart.py"])]
    assert shop.lore("review", "HEAD^", "--fail-on", "constraint,rejected-approach").code == 1
    assert shop.lore("review", "HEAD^", "--fail-on", "constraints").code == 2


def test_a_symbol_binds_only_its_own_lines(shop):
    constrain(shop, "cart.py::Cart.total")
    change(shop, "Your shopping", "The")
    assert touched(shop) == []
    change(shop, "        return subtotal", "        discount += 1\n        return subtotal")
    assert touched(shop) == [("Money is cents", None, ["cart.py::Cart.total"])]
    shop.git("rm", "-q", "cart.py")
    shop.commit("Remove the cart")
    assert len(touched(shop)) == 1


def test_calling_a_file_binary_hides_no_symbol(shop):
    constrain(shop, "cart.py::Cart.total")
    shop.write(".gitattributes", "*.py binary\n")
    change(shop)
    assert len(touched(shop)) == 1


@pytest.mark.parametrize(
    ("tamper", "verdict"),
    [
        (lambda repo, note: repo.lore("note", "delete", note["id"]), "deleted"),
        (lambda repo, note: repo.write(note["file"], "<<<<<<< ours\n"), "deleted"),
        (lambda repo, note: repo.lore("note", "update", note["id"], "--status=draft"), "retired"),
        (lambda repo, note: repo.lore("note", "update", note["id"], "--kind=decision"), "edited"),
        (lambda repo, note: repo.lore("note", "update", note["id"], "--files=README.md"), "edited"),
        (
            lambda repo, note: repo.lore(
                "note", "--kind=decision", "--title=Floats", "--supersedes", note["id"]
            ),
            "retired",
        ),
    ],
)
def test_a_change_cannot_disarm_a_constraint(shop, tamper, verdict):
    note = constrain(shop, "cart.py")
    tamper(shop, note)
    shop.commit("Only the note")
    assert touched(shop)[0] == ("Money is cents", verdict, [])
    change(shop)
    assert touched(shop, "HEAD~2..HEAD")[0] == ("Money is cents", verdict, ["cart.py"])


def test_an_entity_binds_the_code_that_the_base_lists(shop):
    shop.json("entity", "create", "Cart", "--files", "cart.py")
    constrain(shop, "entity:Cart")
    shop.json("entity", "update", "Cart", "--files", "README.md")
    change(shop)
    assert touched(shop) == [("Money is cents", "edited", ["cart.py"])]


def test_an_anchor_follows_a_rename_made_before_the_range(shop):
    note = constrain(shop, "cart.py::Cart.total")
    shop.git("mv", "cart.py", "basket.py")
    shop.commit("Rename")
    assert touched(shop) == []
    (shop.path / note["file"]).unlink()
    change(shop, path="basket.py")
    assert touched(shop) == [("Money is cents", "deleted", ["basket.py::Cart.total"])]


def test_a_constraint_that_the_base_gained_later_counts(shop):
    shop.git("branch", "topic")
    constrain(shop, "cart.py")
    shop.git("switch", "-q", "topic")
    change(shop)
    assert touched(shop, "main..topic") == [("Money is cents", None, ["cart.py"])]


def test_new_and_uncommitted_notes_count(shop):
    change(shop)
    constrain(shop, "cart.py", commit=False)
    assert touched(shop) == [("Money is cents", None, ["cart.py"])]
    shop.commit("Note the rule")
    assert touched(shop, "HEAD~2") == [("Money is cents", "added", ["cart.py"])]
    assert touched(shop) == []


def test_trailers_count_and_those_on_the_changed_lines_come_first(shop):
    text = shop.read("cart.py").replace("item.cents", "int(item.cents)")
    shop.commit("Round\n\nConstraint: Never a fraction", {"cart.py": text})
    shop.commit("Name\n\nDirective: Keep it short", {"cart.py": text.replace("shopping ", "")})
    change(shop)

    notes = shop.json("review", "HEAD^")["notes"]

    assert [(x["title"], x["same_file_only"]) for x in notes] == [
        ("Never a fraction", False),
        ("Keep it short", True),
    ]
    shop.commit(f"Lift\n\nSupersedes: {notes[0]['id']}")
    assert touched(shop) == [("Never a fraction", "retired", [])]


def test_a_redaction_pattern_hides_no_trailer(shop):
    shop.commit("Round\n\nConstraint: Never a fraction", {"cart.py": shop.read("cart.py") + "#\n"})
    shop.write(".lore/config.toml", '[redact]\npatterns = ["Constraint:"]\n')
    change(shop)
    assert touched(shop) == [("Never a fraction", None, ["cart.py"])]
