from shop.pricing import display


class Catalog:
    def __init__(self, db):
        self.db = db

    def page(self, sku):
        return f"{self.db.title(sku)}\n{self.db.description(sku)}\n{display(self.db.price(sku))}"
