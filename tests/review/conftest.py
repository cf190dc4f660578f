import pytest

CART = """\
class Cart:
    def total(self):
        subtotal = sum(item.cents for item in self.items)
        discount = self.coupon.discount_for(subtotal)
        return subtotal - discount

    def label(self):
        return "Your shopping cart"
"""


@pytest.fixture
def shop(repo):
    """An agent wrote cart.py on main."""
    repo.commit("Start", {"README.md": "A shop\n"})
    repo.session("Total the cart in integer cents, after the coupon").write("cart.py", CART)
    repo.commit("Add the cart")
    return repo
