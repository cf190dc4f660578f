def fetch_levels(supplier, skus):
    """Units in stock, by SKU."""
    return {sku: supplier.level(sku) for sku in skus}


def sold_out(levels):
    return sorted(sku for sku, units in levels.items() if units <= 0)
