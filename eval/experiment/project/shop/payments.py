def charge(gateway, order):
    """Take the payment and return its receipt."""
    return gateway.charge(order.id, order.total)


def refund(gateway, order):
    receipt = gateway.find(order.id)
    if receipt is None:
        raise LookupError(order.id)
    gateway.refund(receipt)
