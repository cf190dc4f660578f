import time

from shop.models import Order


def new_order_id():
    return str(int(time.time()))


def place(customer, total, address):
    return Order(new_order_id(), customer, total, address)
