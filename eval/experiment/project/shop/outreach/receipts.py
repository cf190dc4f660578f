from shop.pricing import display


def send_receipt(mailer, order):
    mailer.send(order.customer.email, f"Order {order.id}: {display(order.total)}")
