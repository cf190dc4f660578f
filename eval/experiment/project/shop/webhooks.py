def handle(event, paid):
    """Apply an event to the set of paid orders. Returns the HTTP status and the JSON body."""
    if event["type"] == "paid":
        paid.add(event["order"])
    elif event["type"] == "refunded":
        paid.discard(event["order"])
    return 200, {}
