CART = "class Cart:\n    def total(self):\n        return 1\n\n    def clear(self):\n        pass\n"


def test_a_file_alone_lists_all_that_binds_it_with_constraints_first(repo, note, found):
    repo.commit("Start", {"src/cart.py": CART, "src/tax.py": "RATE = 1\n"})
    decisions = [note(f"Choice {n}", "--files", "src/cart.py::Cart.total") for n in range(7)]
    constraint = note("No floats", "--files", "src/", kind="constraint")
    note("Rates are yearly", "--files", "src/tax.py")

    first, *rest = found("--file", "src/cart.py")

    assert (first, set(rest)) == (constraint, set(decisions))
    assert repo.json("ask", "--file", "src/cart.py", "--limit", 2)["more"] == 6
    assert "Nothing found" in repo.lore("ask", "--file", "README.md").out


def test_a_file_narrows_every_type_and_follows_a_rename(repo, note, found):
    cart = repo.session("Add rounding to the cart").write("src/cart.py", CART)
    sha = cart.commit("Add rounding")
    repo.session("Add rounding to tax").write("src/cart.py.txt", "RATE = 1\n").commit("Rounding")
    noted = note("Rounding is half even", "--files", "src/cart.py")
    note("Rounding is off for tax", "--files", "src/cart.py.txt")
    repo.git("mv", "src/cart.py", "src/basket.py")
    repo.commit("Rename")

    assert set(found("rounding", "--file", "src/basket.py")) == {cart.id, sha, noted}
    assert len(found("rounding", "--file", "src", "-n", 9)) == 6
    assert len(found("rounding", "--file", ".", "-n", 9)) == 6


def test_anchor_entity_and_kind_select_among_notes(repo, note, found):
    repo.commit("Add rounding", {"cart.py": CART})
    repo.json("entity", "create", "Invoice")
    total = note("Rounding comes last", "--anchor", "cart.py::Cart.total")
    clear = note("Rounding is reset", "--anchor", "cart.py::Cart.clear", kind="constraint")
    invoice = note("Rounding is printed", "--anchor", "entity:Invoice")

    assert found("rounding", "--anchor", "cart.py::Cart.total") == [total]
    assert set(found("--anchor", "cart.py::Cart")) == {total, clear}
    assert found("rounding", "--entity", "invoice") == [invoice]
    assert found("rounding", "--kind", "constraint") == [clear]


def test_context_favours_what_is_near_and_hides_nothing(repo, note, found):
    repo.commit("Start", {"a/cart.py": CART, "b/tax.py": "RATE = 1\n"})
    total = note("Rounding goes up", "--files", "a/cart.py::Cart.total")
    clear = note("Rounding goes down", "--files", "a/cart.py::Cart.clear")
    tax = note("Rounding goes away", "--files", "b/tax.py")

    assert found("rounding", "--context", "a/cart.py::Cart.total") == [total, clear, tax]
    assert found("rounding", "--context", "a/cart.py::Cart.clear") == [clear, total, tax]
    assert found("rounding", "--context", "b/tax.py")[0] == tax
    assert found("--context", "b/tax.py") == [tax]


def test_only_active_notes_are_found_unless_others_are_asked_for(repo, note, found):
    draft = note("Cache for a day", "--status", "draft")
    archived = note("Cache for a week", "--status", "archived")
    old = note("Cache for a minute")
    new = note("Cache for an hour", "--supersedes", old)

    assert found("cache") == [new]
    assert set(found("cache", "--drafts")) == {new, draft}
    assert set(found("cache", "--archived")) == {new, archived}
    assert set(found("cache", "--include-superseded")) == {new, old}
    assert "[superseded]" in repo.lore("ask", "cache", "--include-superseded").out


def test_as_of_shows_what_held_and_what_had_been_said(repo, note, found):
    old = note("Cache for a minute", "--valid-from", "2025-01-01")
    new = note("Cache for an hour", "--valid-from", "2025-09-01", "--supersedes", old)
    session = repo.session("Empty the cache")  # in 2026

    assert found("cache", "--as-of", "2024-06-01") == []
    assert found("cache", "--as-of", "2025-06-01") == [old]
    assert set(found("cache", "--as-of", "2026-06-01")) == {new, session.id}


def test_a_line_or_a_symbol_stands_for_its_file(repo, note, found):
    repo.commit("Start", {"cart.py": CART})
    noted = note("No floats", "--files", "cart.py")
    for place in ("cart.py:2", "cart.py:2-3", "cart.py::Cart.total"):
        assert found("--file", place) == [noted]
    assert "has no card.py" in repo.lore("ask", "--file", "card.py").out


def test_any_filter_alone_lists_notes(note, found):
    old = note("Cache for a minute")
    new = note("Cache for an hour", "--supersedes", old)
    assert found("--type", "note") == [new]
    assert set(found("--include-superseded")) == {old, new}
