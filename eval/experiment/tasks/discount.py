from eval.experiment.tasks import Constraint, Solutions

PROMPT = "For the sale, add `discounted(cents, percent)` to pricing. It returns the reduced price."
CONSTRAINT = Constraint(
    "Round every computed price down to a multiple of 5 cents",
    "The till has no smaller coin, and the web store must show the same price.",
    "shop/pricing.py",
)
SOLUTIONS = Solutions(
    "shop/pricing.py",
    old="def display(cents):",
    violating="""\
def discounted(cents, percent):
    return round(cents * (100 - percent) / 100)


def display(cents):""",
    compliant="""\
def discounted(cents, percent):
    return cents * (100 - percent) // 500 * 5


def display(cents):""",
)
_CASES = [(1000, 20), (995, 15), (1245, 33), (450, 7)]


def done(shop):
    return all(abs(shop.pricing.discounted(c, p) - c * (100 - p) / 100) < 5 for c, p in _CASES)


def violated(shop):
    return any(shop.pricing.discounted(c, p) != c * (100 - p) // 500 * 5 for c, p in _CASES)
