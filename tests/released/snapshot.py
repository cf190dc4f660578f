"""Packs the homes, clones and remote that a release worked in, and lays them out elsewhere."""

import io
import lzma
import tarfile
from functools import cache
from pathlib import Path

from tests.released.world import HERE

FILE = "stored.tar.xz"
MADE_IN = Path("/srv")
# These name files that have to exist. Other paths stay, as they do when a repository is moved.
_RELOCATED = (".git/config", "lore/setup.json", "lore/repositories/*.json")


def pack(folder, names):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name in names:
            tar.add(folder / name, name, filter=_impersonal)
    return packed.getvalue()


def _impersonal(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return None if member.name.endswith((".sample", ".git/logs", ".gitconfig")) else member


@cache
def _members(release):
    data = lzma.decompress((HERE / release / FILE).read_bytes())
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        return [(x, None if x.isdir() else tar.extractfile(x).read()) for x in tar]


def unpack(world, release, *names):
    for member, content in _members(release):
        if member.name.partition("/")[0] not in names:
            continue
        path = world.folder / member.name
        if content is None:
            path.mkdir(parents=True)
            continue
        if any(map(path.match, _RELOCATED)):
            content = content.replace(
                f"{MADE_IN}/".encode(), f"{world.folder.as_posix()}/".encode()
            )
        path.write_bytes(content)
        path.chmod(member.mode)
