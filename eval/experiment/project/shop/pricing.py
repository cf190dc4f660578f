def subtotal(lines):
    """Each line is a price and a quantity."""
    return sum(price * quantity for price, quantity in lines)


def display(cents):
    return f"{cents // 100}.{cents % 100:02}"
