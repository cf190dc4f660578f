"""Settings: the user's own, and the repository's, which anyone who can commit may have written."""

import os
from pathlib import Path

from lore_why.errors import LoreError, NewerFormatError
from lore_why.files import decode_text

VERSION = 1


def user_config_file() -> Path:
    return _user_folder("XDG_CONFIG_HOME", "APPDATA", ".config") / "config.toml"


def user_state_folder() -> Path:
    return _user_folder("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state")


def user_data_folder() -> Path:
    return _user_folder("XDG_DATA_HOME", "LOCALAPPDATA", ".local/share")


def _user_folder(xdg_variable: str, windows_variable: str, default: str) -> Path:
    base = os.environ.get(xdg_variable) or (os.name == "nt" and os.environ.get(windows_variable))
    return Path(base or Path.home() / default) / "lore"


class Settings:
    """One TOML file, which need not exist. Keys are spelled `table.key`; others are ignored."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """`content` stands in for the file, as when it comes from a commit."""
        self.path = path
        self._values = _load(path, content)
        version = self._values.get("config_version", VERSION)
        if version != VERSION:
            raise NewerFormatError(path, version)

    def names(self) -> list[str]:
        found = []
        for name, value in self._values.items():
            found += [f"{name}.{key}" for key in value] if isinstance(value, dict) else [name]
        return found

    def strings(self, key: str) -> list[str]:
        value = self._get(key, [])
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self._wrong_type(key, "a list of strings")
        return values

    def string(self, key: str, default: str = "") -> str:
        value = self._get(key, default)
        if not isinstance(value, str):
            raise self._wrong_type(key, "a string")
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._get(key, default)
        if not isinstance(value, bool):
            raise self._wrong_type(key, "true or false")
        return value

    def _get(self, key: str, default: object) -> object:
        name, _, item = key.partition(".")
        table = self._values.get(name, {})
        if not isinstance(table, dict):
            raise self._wrong_type(name, f"a table, written [{name}]")
        return table.get(item, default)

    def _wrong_type(self, key: str, wanted: str) -> LoreError:
        return LoreError(f"In {self.path}, make {key} {wanted}.", "settings")


def _load(path: Path, content: bytes | None) -> dict[str, object]:
    if content is None and not path.is_file():
        return {}
    import tomllib

    try:
        return tomllib.loads(decode_text(path.read_bytes() if content is None else content))
    except (OSError, ValueError, RecursionError) as error:
        raise LoreError(
            f"Cannot read {path} ({error}); correct or remove it.", "settings"
        ) from error
