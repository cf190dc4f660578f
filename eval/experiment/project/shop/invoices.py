def issue(book, order_id, amount):
    """Add an invoice to `book`, a list, and return its number."""
    number = len(book) + 1
    book.append({"number": number, "order": order_id, "amount": amount})
    return number


def revenue(book):
    return sum(invoice["amount"] for invoice in book)
