"""Puts a version's blame together from those of the versions that it was made from."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lore_why.git.blame import Spot
from lore_why.store.line_map import Version

Blamed = list[tuple[int, Spot]]  # a file from the top: so many lines, and the first one's origin
# Slices of earlier versions, and of the version itself for the lines that it adds.
Recipe = list[tuple[Version, int, int | None]]
_LINE_BITS = 32


def recipe_of(
    version: Version, source: Version | None, hunks: Iterable[tuple[range, range]]
) -> Recipe:
    recipe: Recipe = []
    cursor = 0
    for old, new in hunks:
        if source:
            recipe.append((source, cursor, old.start))
        recipe.append((version, new.start, new.stop))
        cursor = old.stop
    return [*recipe, (source, cursor, None)] if source else recipe


def splice(
    wanted: set[Version], recipes: Mapping[Version, Recipe], known: Mapping[Version, Blamed]
) -> dict[Version, Blamed]:
    """Leaves out those that go back to a version which is neither known nor has a recipe."""
    needs = _needs(wanted, recipes, known)
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError:  # a clone without trees does not show who first brought some content
        return {}
    users = Counter(source for sources in needs.values() for source in sources)
    files, finished = _Files(), {}
    for version in order:
        if version in known:
            files.load(version, known[version])
        elif version in recipes and needs[version] <= files.lines.keys():
            files.build(version, recipes[version])
            if version in wanted:
                finished[version] = list(files.blame(version))
        users.subtract(needs[version])
        for source in needs[version]:
            if not users[source]:
                files.lines.pop(source, None)
    return finished


def _needs(
    wanted: set[Version], recipes: Mapping[Version, Recipe], known: Mapping[Version, Blamed]
) -> dict[Version, set[Version]]:
    needs: dict[Version, set[Version]] = {}
    waiting = list(wanted)
    while waiting:
        if (version := waiting.pop()) not in needs:
            slices = [] if version in known else recipes.get(version, [])
            needs[version] = {source for source, _, _ in slices} - {version}
            waiting += needs[version]
    return needs


class _Files:
    """Each line is one number, for its origin and its place there, so that slices are quick."""

    def __init__(self) -> None:
        self.lines: dict[Version, array[int]] = {}
        self._origins: list[Version] = []
        self._numbers: dict[Version, int] = {}

    def load(self, version: Version, runs: Blamed) -> None:
        self.lines[version] = lines = array("q")
        for size, spot in runs:
            lines.extend(self._added(spot[:2], spot.line - 1, spot.line - 1 + size))

    def build(self, version: Version, recipe: Recipe) -> None:
        self.lines[version] = lines = array("q")
        for source, start, stop in recipe:
            if source == version:
                lines.extend(self._added(version, start, stop or 0))
            else:
                lines += self.lines[source][start:stop]

    def blame(self, version: Version) -> Iterator[tuple[int, Spot]]:
        lines = self.lines[version]
        breaks = [at for at, (one, other) in enumerate(pairwise(lines), 1) if other != one + 1]
        for start, stop in pairwise([0, *breaks, len(lines)] if lines else ()):
            origin, line = divmod(lines[start], 1 << _LINE_BITS)
            yield stop - start, Spot(*self._origins[origin], line)

    def _added(self, origin: Version, start: int, stop: int) -> range:
        if origin not in self._numbers:
            self._numbers[origin] = len(self._origins)
            self._origins.append(origin)
        base = self._numbers[origin] << _LINE_BITS
        return range(base + start + 1, base + stop + 1)
