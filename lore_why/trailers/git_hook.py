"""Installs `lore validate` as git's commit-msg hook, beside whatever is there.

A shell script gets a marked block at its top and keeps its name, which hook managers rely on.
Anything else (a link, another language, a disabled hook) is set aside and called from a script.
"""

import os
import re
import shlex
import zlib
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.files import write_atomically
from lore_why.git.messages import hooks_folder
from lore_why.git.repository import Repository

_SET_ASIDE = "commit-msg.before-lore"
_OWN_SCRIPT = f"""#!/bin/sh
# `lore-why validate --uninstall-hook` removes this file and puts back any hook it replaced.
earlier="$(dirname "$0")/{_SET_ASIDE}"
if [ -x "$earlier" ]; then "$earlier" "$@" || exit; fi
""".encode()
_SHELL_SHEBANG = re.compile(rb"#! ?\S*(?:/|/env +)(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n")


def install_hook(repo: Repository, *, strict: bool) -> Path:
    hook = _hook_file(repo)
    script = _editable_script(hook)
    is_new = script is None
    if script is None:
        _set_aside(hook)
        script = _OWN_SCRIPT
    script = _block_pattern(repo, hook).sub(b"", script)
    shebang = _SHELL_SHEBANG.match(script)
    top = shebang.end() if shebang else 0
    write_atomically(hook, script[:top] + _block(repo, hook, strict) + script[top:], private=False)
    if is_new:
        hook.chmod(0o755)
    return hook


def uninstall_hook(repo: Repository) -> Path | None:
    """The file that the hook was taken out of, or None if it was not installed."""
    folder = _hook_file(repo).parent
    changed = None
    # pre-commit renames the hook that it finds, and goes on calling it.
    for hook in (folder / "commit-msg", folder / "commit-msg.legacy"):
        script = hook.read_bytes() if hook.is_file() and not hook.is_symlink() else b""
        rest, found = _block_pattern(repo, hook).subn(b"", script)
        if not found:
            continue
        changed = hook
        if rest != _OWN_SCRIPT:
            write_atomically(hook, rest, private=False)
        elif os.path.lexists(folder / _SET_ASIDE):
            os.replace(folder / _SET_ASIDE, hook)
        else:
            hook.unlink()
    return changed


def _hook_file(repo: Repository) -> Path:
    folder = hooks_folder(repo)
    if folder.exists() and not folder.is_dir():
        raise LoreError(
            f"core.hooksPath is {folder}, which turns hooks off; unset it first.", "settings"
        )
    # husky regenerates .husky/_, whose scripts call the user's own in the folder above.
    return (folder.parent if _is_husky(folder.parent) else folder) / "commit-msg"


def _is_husky(folder: Path) -> bool:
    return (folder / "_" / "h").is_file()


def _editable_script(hook: Path) -> bytes | None:
    if hook.is_symlink() or not hook.is_file():
        return None
    script = hook.read_bytes()
    if _is_husky(hook.parent):  # which runs it with sh, whatever its mode and first line
        return script
    return script if _SHELL_SHEBANG.match(script) and os.access(hook, os.X_OK) else None


def _set_aside(hook: Path) -> None:
    aside = hook.with_name(_SET_ASIDE)
    if os.path.lexists(hook):
        if os.path.lexists(aside):
            raise LoreError(
                f"Both {hook} and {aside.name} exist; remove the one you don't need.", "refused"
            )
        hook.rename(aside)


def _is_shared(repo: Repository, hook: Path) -> bool:
    """Whether other repositories may use this hook too, as with a global core.hooksPath."""
    own = (repo.root, repo.common_dir, repo.main_worktree or repo.root)
    return not any(hook.is_relative_to(folder) for folder in own)


def _label(repo: Repository, hook: Path) -> str:
    owner = f" for {zlib.crc32(bytes(repo.common_dir)):08x}" if _is_shared(repo, hook) else ""
    return f"lore validate{owner}"


def _block_pattern(repo: Repository, hook: Path) -> re.Pattern[bytes]:
    label = _label(repo, hook)
    return re.compile(rf"(?ms)^# >>> {label}\r?\n.*?^# <<< {label}\r?\n".encode())


def _block(repo: Repository, hook: Path, strict: bool) -> bytes:
    condition = "command -v lore-why >/dev/null 2>&1"  # a teammate may not have lore
    if _is_shared(repo, hook):
        ours = shlex.quote(repo.common_dir.as_posix())
        condition += f' && [ "$(git rev-parse --git-common-dir)" -ef {ours} ]'
    label = _label(repo, hook)
    return os.fsencode(
        f"# >>> {label}\n"
        f"if {condition}; then\n"
        f'  lore-why validate --quiet{" --strict" if strict else ""} --file "$1" || exit\n'
        "fi\n"
        f"# <<< {label}\n"
    )
