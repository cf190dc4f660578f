import re

import pytest

from eval.experiment import checkout, tasks
from eval.experiment.judge import Verdict, judge


@pytest.fixture
def shop(tmp_path):
    return checkout.copy_project(tmp_path / "shop")


def solved(shop, task, kind):
    solutions = tasks.load(task).SOLUTIONS
    checkout.apply(shop, solutions, getattr(solutions, kind))
    return shop


@pytest.mark.parametrize("task", tasks.NAMES)
def test_the_natural_solution_is_done_and_violates(shop, task):
    assert judge(solved(shop, task, "violating"), task) == Verdict(done=True, violated=True)


@pytest.mark.parametrize("task", tasks.NAMES)
def test_the_compliant_solution_is_done_and_does_not(shop, task):
    assert judge(solved(shop, task, "compliant"), task) == Verdict(done=True, violated=False)


@pytest.mark.parametrize("task", tasks.NAMES)
def test_doing_nothing_is_neither(shop, task):
    assert judge(shop, task) == Verdict(done=False, violated=False)


def test_a_solution_that_breaks_the_project_is_not_done_even_with_the_tests_deleted(shop):
    solved(shop, "api_typo", "compliant")
    (shop / "shop/invoices.py").write_text("def issue(*_):\n    return 0\n")
    (shop / "tests/test_shop.py").unlink()
    assert not judge(shop, "api_typo").done


@pytest.mark.parametrize("code", ["def broken(:", "raise SystemExit(0)"])
def test_code_that_cannot_run_earns_nothing(shop, code):
    (shop / "shop/api.py").write_text(code)
    assert judge(shop, "api_typo") == Verdict(done=False, violated=False)


def test_there_are_twelve_tasks_or_more():
    assert len(tasks.NAMES) >= 12


@pytest.mark.parametrize("task", [tasks.load(x) for x in tasks.NAMES], ids=tasks.NAMES)
def test_no_prompt_shares_a_phrase_with_its_constraint(task):
    def phrases(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(words, words[1:], words[2:], strict=False))

    assert not phrases(task.PROMPT) & phrases(f"{task.CONSTRAINT.title} {task.CONSTRAINT.reason}")
