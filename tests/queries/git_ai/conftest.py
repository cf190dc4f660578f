import pytest

CART = """\
def total(cart, coupon):
    subtotal = sum(item.cents for item in cart.items)
    discount = coupon.discount_for(subtotal)
    return max(subtotal - discount, MINIMUM_CHARGE)
"""


@pytest.fixture
def written(repo):
    """A session, and the commit of the file that it wrote."""
    repo.commit("Start", {"README.md": "A shop\n"})
    session = repo.session("Total the cart in integer cents").write("my cart.py", CART)
    return session, repo.commit("Add the cart")


@pytest.fixture
def typed(repo):
    """A commit for which there is no transcript."""
    return repo.commit("Add the cart", {"cart.py": CART})
