"""Pairs the equal lines of two texts."""

from collections.abc import Hashable, Sequence


def aligned(new: Sequence[Hashable], old: Sequence[Hashable]) -> dict[int, int]:
    """For positions in `new`, those in `old`. Both rise."""
    numbers = {key: number for number, key in enumerate(set(new).intersection(old))}
    if not numbers:
        return {}
    # Indel, which would pair a few more, needs memory for the product of the two lengths.
    from rapidfuzz.distance import Levenshtein

    ours, theirs = ([at for at, key in enumerate(side) if key in numbers] for side in (new, old))
    steps = Levenshtein.opcodes([numbers[new[x]] for x in ours], [numbers[old[x]] for x in theirs])
    return {
        ours[block.a + step]: theirs[block.b + step]
        for block in steps.as_matching_blocks()
        for step in range(block.size)
    }
