def orders_csv(orders):
    rows = [["id", "customer", "total"]]
    rows += [[order.id, order.customer.name, str(order.total)] for order in orders]
    return "".join(",".join(row) + "\n" for row in rows)
