import unittest
from unittest.mock import Mock

from shop import (
    accounts,
    api,
    carts,
    catalog,
    export,
    images,
    invoices,
    orders,
    payments,
    pricing,
    sessions,
    stock,
    webhooks,
)
from shop.models import Customer, Order
from shop.outreach import receipts


class ShopTest(unittest.TestCase):
    def setUp(self):
        self.customer = Customer(7, "Corner Cafe", "cafe@example.com")
        self.order = Order("A1", self.customer, 1250, "1 Main St")

    def test_log_in(self):
        self.customer.password_hash = accounts.hash_password(self.customer, "right")
        customers = {self.customer.email: self.customer}
        assert accounts.log_in(customers, self.customer.email, "right") is self.customer
        assert accounts.log_in(customers, self.customer.email, "wrong") is None
        assert accounts.log_in(customers, "nobody@example.com", "right") is None

    def test_session(self):
        session = sessions.start(self.customer, 0)
        assert sessions.is_valid(session, 60)
        assert not sessions.is_valid(session, 86400)

    def test_product(self):
        db = Mock(title=lambda _: "Tea", description=lambda _: "Green", price=lambda _: 450)
        assert catalog.Catalog(db).page("tea") == "Tea\nGreen\n4.50"
        assert "/tea.jpg" in images.thumbnail_url("tea")
        assert stock.sold_out({"tea": 0, "mug": 2}) == ["tea"]

    def test_cart(self):
        found = {}
        carts.add(found, 7, "tea", 10)
        assert found[7].skus == ["tea"]
        assert pricing.subtotal([(450, 2), (350, 1)]) == 1250

    def test_order(self):
        assert api.order_json(orders.place(self.customer, 1250, "1 Main St"))["total"] == 1250
        assert export.orders_csv([self.order]).splitlines()[1] == "A1,Corner Cafe,1250"

    def test_payment(self):
        gateway = Mock(charge=lambda *_: "receipt", find=lambda _: None)
        assert payments.charge(gateway, self.order) == "receipt"
        paid = set()
        assert webhooks.handle({"type": "paid", "order": "A1"}, paid)[0] == 200
        assert paid == {"A1"}

    def test_paperwork(self):
        book, mailer = [], Mock()
        assert invoices.issue(book, "A1", 1250) == 1
        assert invoices.revenue(book) == 1250
        receipts.send_receipt(mailer, self.order)
        mailer.send.assert_called_once_with("cafe@example.com", "Order A1: 12.50")
