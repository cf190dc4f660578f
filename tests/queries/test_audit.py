import random

from tests.samples import function


def test_a_seed_draws_from_runs_in_the_order_of_their_commits_ids(repo):
    """So that an audit made with an earlier lore can be drawn again."""
    shas = []
    for name in ("tax", "shipping", "refund", "invoice", "coupon", "receipt"):
        session = repo.session(f"Add {name}").write(f"{name}.py", function(name))
        shas.append(session.commit(f"Add {name}"))
    samples = repo.json("sample", "-n", "4", "--seed", "1")["samples"]
    assert [sample["commit"] for sample in samples] == random.Random(1).sample(sorted(shas), 4)
