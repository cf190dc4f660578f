from dataclasses import dataclass, field


@dataclass
class Customer:
    id: int
    name: str
    email: str
    password_hash: str = ""
    staff: bool = False
    subscribed: bool = False
    verified: bool = False


@dataclass
class Order:
    id: str
    customer: Customer
    total: int
    address: str = ""


@dataclass
class Cart:
    touched_at: float
    skus: list[str] = field(default_factory=list)
    voucher: str | None = None
