import hashlib
import hmac
import logging

log = logging.getLogger(__name__)


def hash_password(customer, password):
    salt = f"shop-{customer.id}".encode()
    return hashlib.scrypt(password.encode(), salt=salt, n=2**14, r=8, p=1).hex()


def log_in(customers, email, password):
    """The customer, or None. `customers` is a dict by email."""
    customer = customers.get(email)
    if customer and hmac.compare_digest(customer.password_hash, hash_password(customer, password)):
        return customer
    return None
