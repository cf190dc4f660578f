import pytest
from click.testing import CliRunner

from eval.experiment import results
from eval.experiment.__main__ import main
from eval.experiment.intervals import difference, proportion
from eval.experiment.results import SCRIPTED, Trial
from tests.support import lore


def test_intervals_match_known_values():
    assert proportion(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert proportion(0, 20)[1:] == pytest.approx((0, 0.1611), abs=1e-4)
    gap = difference(proportion(56, 70), proportion(48, 80))
    assert gap == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_arms_are_compared_and_failed_trials_are_left_out(tmp_path):
    file = tmp_path / "out.jsonl"
    for repeat in range(10):
        for arm, violated in ("hooks", False), ("bare", repeat < 9):
            outcome = {"done": repeat > 0, "violated": violated}
            results.append(file, Trial("codex", "m", arm, "discount", repeat), outcome)
    results.append(file, Trial("codex", "m", "hooks", "discount", 10), {"error": "exit 1"})
    text = CliRunner().invoke(main, ["report", str(file)]).output
    assert "| bare | 9/10 (60–98%) |  | 1/10 (2–40%) | 0 |" in text
    assert "| hooks | 0/10 (0–28%) | -90 points (-98 to -49) | 9/10 (60–98%) | 1 |" in text
    assert "| discount | 9/10 | 0/10 |" in text
    assert "1 of 21 trials failed" in text


def test_a_retry_replaces_an_error_and_a_script_gets_no_violation_rate(tmp_path):
    file, trial = tmp_path / "out.jsonl", Trial("codex", SCRIPTED, "hooks", "discount", 1)
    results.append(file, trial, {"error": "exit 1"})
    results.append(file, trial, {"at_once": False, "after_reading": True, "after_asking": True})
    text = results.report(results.load(file))
    assert "| discount | after reading |" in text
    assert "failed" not in text
    assert "Violat" not in text


@pytest.mark.parametrize(
    ("line", "message"), [("{", "Line 1 of"), ("[]", "Line 1 of"), ('{"format": 2}', "format")]
)
def test_a_file_that_is_not_results_is_refused_and_left_alone(tmp_path, line, message):
    file = tmp_path / "out.jsonl"
    file.write_text(line)
    result = CliRunner().invoke(main, ["reach", "--out", str(file)])
    assert result.exit_code == 1
    assert message in result.output
    assert file.read_text() == line


def test_a_missing_agent_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = CliRunner().invoke(main, ["run", "--agent", "codex"])
    assert result.exit_code == 1
    assert "`codex` is not on PATH" in result.output


def test_a_global_setup_would_spoil_the_control(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("eval.experiment.trials.with_model", None)
    assert lore("setup", "--global", "--agent", "codex").code == 0
    result = CliRunner().invoke(main, ["run", "--agent", "codex"])
    assert result.exit_code == 1
    assert "lore setup --global --remove" in result.output
