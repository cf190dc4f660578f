import pytest

from lore_why.trailers.check_runs import CheckRun, check_in


@pytest.mark.parametrize(
    ("command", "output", "failed", "expected"),
    [
        ("cd web && TOKEN=x npm test", "", False, ("npm test", "passed")),
        ("/opt/py/bin/pytest -k 'a b' 2>&1", "", False, ("pytest -k 'a b'", "passed")),
        ("make lint && go test ./...", "", False, ("make lint && go test ./...", "passed")),
        ("uv run pytest", "2 failed, 1 passed", True, ("uv run pytest", "failed")),
        ("go test | tail", "ok  a\nFAIL b", False, ("go test", "failed")),
        ("go test | tail", "ok  a", False, ("go test", "passed")),
        ("go test | head -1", "ok  a", False, ("go test", "outcome not shown")),
        ("cargo test || true", "", False, ("cargo test", "outcome not shown")),
        ("cargo test; echo done", "done", False, ("cargo test", "outcome not shown")),
    ],
)
def test_a_check_passes_only_if_its_status_or_output_says_so(command, output, failed, expected):
    assert check_in(command, output, failed) == CheckRun(*expected)


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("echo pytest", "pytest", False),
        ("cat > run.sh <<EOF\npytest\nEOF", "", False),
        ("pytest --collect-only", "", False),
        ("pytest", "The user doesn't want to proceed with this tool use.", True),
        ("cd nowhere && pytest", "cd: no such file or directory", True),
        ("pytest", "Command running in background with ID: 1", False),
        ("", "", False),
    ],
)
def test_a_command_that_ran_no_check_is_not_one(command, output, failed):
    assert check_in(command, output, failed) is None
