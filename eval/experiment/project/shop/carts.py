from shop.models import Cart


def add(carts, customer_id, sku, now):
    """`carts` is a dict by customer id, and `now` is in seconds."""
    cart = carts.setdefault(customer_id, Cart(now))
    cart.skus.append(sku)
    cart.touched_at = now
