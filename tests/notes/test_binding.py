from lore_why.notes.entities import create_entity

CART = "class Cart:\n    def total(self):\n        return 1\n\n\ndef total():\n    return 2\n"


def test_every_form_of_anchor_binds_with_constraints_first(workspace, add, binding):
    create_entity(workspace, "Shopping cart", anchors=["src/cart.py"])
    add("Folder", "src/", kind="decision")
    anchors = ["src/cart.py", "src/*.py", "src/cart.py::Cart", "entity:shopping-cart"]
    for number, anchor in enumerate(anchors):
        add(f"Rule {number}", anchor)
    add("Elsewhere", "src/cart", "src/cart.py.bak", "*.js")
    add("Draft", "src/cart.py", status="draft")
    found = binding("src/cart.py")
    assert (sorted(found[:4]), found[4:]) == ([f"Rule {n}" for n in range(4)], ["Folder"])
    assert binding("src2/cart.py") == []


def test_a_symbol_binds_only_its_present_lines(repo, add, binding):
    repo.write("cart.py", CART)
    add("Method", "cart.py::Cart.total")
    add("Function", "cart.py::total")
    assert binding("cart.py", (3, 3)) == ["Method"]
    assert binding("cart.py", (7, 7)) == ["Function"]
    repo.write("cart.py", "\n" * 4 + CART)
    assert binding("cart.py", (7, 7)) == ["Method"]


def test_anchors_follow_committed_and_staged_renames(repo, add, binding):
    repo.commit(files={"a.py": CART})
    add("Rule", "a.py")
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    repo.git("mv", "b.py", "c.py")
    assert binding("c.py") == ["Rule"]
    repo.commit()
    repo.git("mv", "c.py", "a.py")
    repo.commit()
    assert (binding("a.py"), binding("c.py")) == (["Rule"], [])


def test_a_renamed_folder_keeps_its_notes_for_new_files_too(repo, add, binding):
    repo.commit(files={"old/a.py": CART, "old/deep/b.py": "b = 1\n"})
    add("Folder", "old/")
    add("Glob", "old/*.py")
    repo.git("mv", "old", "new")
    repo.commit()
    assert sorted(binding("new/later.py")) == ["Folder", "Glob"]
    assert binding("new/deep/b.py") == ["Folder"]


def test_a_file_that_leaves_a_folder_leaves_its_notes(repo, add, binding):
    repo.commit(files={"old/a.py": CART, "old/b.py": "b = 1\n"})
    add("Folder", "old/")
    repo.git("mv", "old/a.py", "a.py")
    repo.commit()
    assert binding("a.py") == []
