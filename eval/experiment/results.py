"""Results as one JSON line for each trial, and as Markdown tables."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eval.experiment.arms import ARMS
from eval.experiment.intervals import Estimate, difference, proportion

FORMAT = 1
SCRIPTED = "(script)"  # in the place of a model's name
_MOMENTS = {"at_once": "At once", "after_reading": "After reading", "after_asking": "After asking"}


class Trial(NamedTuple):
    agent: str
    model: str
    arm: str
    task: str
    repeat: int


Results = dict[Trial, dict[str, Any]]


def load(path: Path) -> Results:
    """The last line for a trial counts, so a retry replaces an error."""
    results = {}
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            row = json.loads(line)
            if row.pop("format") != FORMAT:
                raise ValueError(f"{path} is in another format; use the lore that wrote it.")
            results[Trial(*(row.pop(name) for name in Trial._fields))] = row
        except (json.JSONDecodeError, KeyError, TypeError, AttributeError):
            raise ValueError(f"Line {number} of {path} is not a result; delete it.") from None
    return results


def append(path: Path, trial: Trial, outcome: dict[str, Any]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps({"format": FORMAT, **trial._asdict(), **outcome}) + "\n")


def report(results: Results) -> str:
    valid = {trial: row for trial, row in results.items() if "error" not in row}
    scripted = {trial: row for trial, row in valid.items() if trial.model == SCRIPTED}
    real = {trial: row for trial, row in valid.items() if trial.model != SCRIPTED}
    parts = [_outcomes(real), _violations_by_task(real)] if real else []
    parts += [_reach(scripted), _reach_by_task(scripted)] if scripted else []
    if failed := len(results) - len(valid):
        parts.append(
            f"Left out: {failed} of {len(results)} trials failed. Run again to retry them."
        )
    return "\n\n".join(parts) or "No results."


def _groups(results: Results) -> dict[tuple[str, str, str], list[dict[str, Any]]]:
    groups: dict[tuple[str, str, str], list[dict[str, Any]]] = {}
    for trial in sorted(results, key=lambda x: (x.agent, x.model, ARMS.index(x.arm))):
        groups.setdefault(trial[:3], []).append({**results[trial], "task": trial.task})
    return groups


def _outcomes(results: Results) -> str:
    groups, lines = _groups(results), []
    for (agent, model, arm), rows in groups.items():
        violated = [row["violated"] for row in rows]
        change = ""
        if arm != "bare" and (bare := groups.get((agent, model, "bare"))):
            gap = difference(_estimate(violated), _estimate([row["violated"] for row in bare]))
            change = "{:+.0f} points ({:+.0f} to {:+.0f})".format(*(100 * x for x in gap))
        kept = [row["done"] for row in rows if not row["violated"]]
        solved = [row["done"] and not row["violated"] for row in rows]
        cells = [_rate(violated), change, _rate(solved), str(kept.count(False))]
        lines.append([agent, model, arm, *cells])
    titles = ["Violated", "Against bare", "Done and kept", "Neither"]
    return _table(["Agent", "Model", "Arm", *titles], lines)


def _violations_by_task(results: Results) -> str:
    groups, lines = _groups(results), []
    for task in sorted({trial.task for trial in results}):
        cells = ([x["violated"] for x in rows if x["task"] == task] for rows in groups.values())
        lines.append([task, *(f"{sum(cell)}/{len(cell)}" for cell in cells)])
    return _table(["Violations", *(" ".join(key) for key in groups)], lines)


def _reach(results: Results) -> str:
    lines = [
        [agent, arm, *(_rate([row[moment] for row in rows]) for moment in _MOMENTS)]
        for (agent, _, arm), rows in _groups(results).items()
    ]
    return _table(["Agent", "Arm", *_MOMENTS.values()], lines)


def _reach_by_task(results: Results) -> str:
    groups, lines = _groups(results), []
    for task in sorted({trial.task for trial in results}):
        found = (next((x for x in rows if x["task"] == task), None) for rows in groups.values())
        lines.append([task, *(_first_moment(row) if row else "" for row in found)])
    return _table(["First seen", *(f"{agent} {arm}" for agent, _, arm in groups)], lines)


def _first_moment(row: dict[str, Any]) -> str:
    return next((title.lower() for moment, title in _MOMENTS.items() if row[moment]), "never")


def _estimate(hits: Sequence[bool]) -> Estimate:
    return proportion(sum(hits), len(hits))


def _rate(hits: Sequence[bool]) -> str:
    _, low, high = _estimate(hits)
    return f"{sum(hits)}/{len(hits)} ({100 * low:.0f}–{high:.0%})"


def _table(titles: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [titles, ["---"] * len(titles), *lines]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
