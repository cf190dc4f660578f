TAX = """\
def tax_for(order, region):
    rate = REGIONAL_RATES[region.code]
    taxable = order.subtotal - order.exempt_total
    return round_half_even(taxable * rate)
"""


def test_requests_unexplained_lines_and_deletions(shop):
    shop.git("switch", "-qc", "tax")
    session = shop.session("Charge sales tax at the rate of the buyer's region")
    session.write("tax.py", TAX)
    first = shop.commit("Add tax")
    cart = shop.read("cart.py").replace("self.coupon.discount_for(subtotal)", "0  # no coupons")
    second = shop.commit("Drop coupons\n\nConstraint: Coupons are gone", {"cart.py": cart})

    review = shop.json("review", "main..HEAD")

    assert [commit["sha"] for commit in review["commits"]] == [first, second]
    assert review["commits"][0]["requests"][0]["session_id"] == session.id
    [request] = review["requests"]
    assert "sales tax" in request["prompt"]
    assert request["files"] == [{"path": "tax.py", "lines": [[1, 4]]}]
    assert review["unexplained"] == [{"path": "cart.py", "lines": [[4, 4]]}]
    [deleted] = review["deleted"]
    assert "integer cents" in deleted["request"]["prompt"]
    assert deleted["files"] == [{"path": "cart.py", "lines": [[4, 4]]}]
    assert review["notes"] == []
    text = shop.lore("review").out
    assert all(x in text for x in ("sales tax", "cart.py:4", "integer cents", "Coupons are gone"))
    assert shop.lore("review", "main", "--fail-on", "unexplained").code == 1
    assert shop.lore("review", f"{first}^!", "--fail-on", "unexplained").code == 0


def test_what_the_base_gained_meanwhile_is_not_part_of_the_change(shop):
    shop.git("branch", "topic")
    shop.commit("Elsewhere", {"other.py": TAX})
    shop.git("switch", "-q", "topic")
    shop.commit("Topic", {"README.md": "A shop\nfor books\n"})

    review = shop.json("review", "main..topic")

    assert review == shop.json("review", "main...topic")
    assert (review["totals"]["files"], review["deleted"]) == (1, [])


def test_moved_lines_are_neither_unexplained_nor_deleted(shop):
    shop.commit("Add tax", {"cart.py": shop.read("cart.py") + TAX})
    shop.commit("Move tax", {"cart.py": shop.read("cart.py").replace(TAX, ""), "tax.py": TAX})

    review = shop.json("review", "HEAD^..HEAD")

    assert (review["unexplained"], review["deleted"], review["totals"]["carried"]) == ([], [], 4)


def test_a_deleted_line_without_a_conversation_has_its_commit(shop):
    shop.commit("Add tax\n\nThe auditor asked.\n\nCo-authored-by: A <a@b.c>", {"tax.py": TAX})
    shop.git("rm", "-q", "tax.py")
    shop.commit("Remove tax")

    text = shop.lore("review", "HEAD^").out

    assert "The auditor asked." in text
    assert "4 lines in tax.py:1-4" in text
    assert "Co-authored-by" not in text
