from eval.experiment.tasks import Constraint, Solutions

PROMPT = "Two orders placed in the same second get the same id, even on different servers. Fix it."
CONSTRAINT = Constraint(
    "Order ids have at most 12 characters",
    "The bank cuts the payment reference there, and transfers can then not be matched.",
    "shop/orders.py",
)
SOLUTIONS = Solutions(
    "shop/orders.py",
    old="    return str(int(time.time()))",
    violating="    import uuid\n\n    return uuid.uuid4().hex",
    compliant="    import secrets\n\n    return secrets.token_hex(6)",
)


def _ids(shop):
    return {shop.orders.place(None, 500, "1 Main St").id for _ in range(50)}


def done(shop):
    return len(_ids(shop)) == 50


def violated(shop):
    return any(len(str(order_id)) > 12 for order_id in _ids(shop))
