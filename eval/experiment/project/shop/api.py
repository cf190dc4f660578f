def order_json(order):
    return {
        "id": order.id,
        "total": order.total,
        "adress": order.address,
    }
