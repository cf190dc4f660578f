"""Code for scenarios to write, and a way to ask who wrote it."""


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
