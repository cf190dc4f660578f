import secrets

HOUR = 3600


def start(customer, now):
    return {"token": secrets.token_hex(16), "customer": customer.id, "expires": now + 8 * HOUR}


def is_valid(session, now):
    return now < session["expires"]
