"""Code for scenarios to write, and a way to ask who wrote it."""

import json


def function(name, statements=4):
    """A function whose lines occur nowhere else."""
    body = "".join(
        f"    {name}_step{n} = lookup_{name}(order, 'field{n}', limit={n + 10})\n"
        for n in range(statements)
    )
    return f"def {name}(order):\n{body}    return combine_{name}({name}_step0)\n"


def authors(repo, file, *options):
    """The session that `blame` credits for each line that is not blank."""
    lines = repo.json("blame", file, *options)["lines"]
    return [line["session_id"] for line in lines if line["text"].strip()]


def by(session, code):
    """What `authors` gives for `code` if `session` wrote it. None stands for a person."""
    return [session and session.id] * len([line for line in code.split("\n") if line.strip()])


def notebook(*sources, as_lists=True, printed=(), **style):
    """A code cell for each source, saved as Jupyter does unless told otherwise."""
    output = {"name": "stdout", "output_type": "stream", "text": [f"{x}\n" for x in printed]}
    cells = [
        {
            "cell_type": "code",
            "execution_count": 1 if printed else None,
            "metadata": {},
            "outputs": [output] if printed else [],
            "source": source.rstrip().splitlines(keepends=True) if as_lists else source.rstrip(),
        }
        for source in sources
    ]
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, **{"indent": 1, "ensure_ascii": False, **style}) + "\n"


def writers_of(repo, file, words, *options):
    """The sessions that `blame` credits for the lines that hold `words`, as `why` does too."""
    lines = [x for x in repo.json("blame", file, *options)["lines"] if words in x["text"]]
    for line in lines:
        found = repo.json("why", f"{file}:{line['line']}", *options)["attributions"]
        assert (found[0]["session_id"] if found else None) == line["session_id"], line
    return {line["session_id"] for line in lines}
