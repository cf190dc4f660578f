"""The fields and types of a JSON value, and what a later answer has lost of them."""

import json
import re
from collections import defaultdict

_TYPES = {
    bool: "boolean",
    dict: "object",
    float: "number",
    int: "integer",
    list: "array",
    str: "string",
    type(None): "null",
}
_RANDOM_KEY = re.compile(r"[0-9a-f]{8,}")


def flatten(value, path="", found=None):
    """Every value by its path, as in `.commits[].sha`."""
    found = defaultdict(list) if found is None else found
    found[path].append(value)
    if isinstance(value, list):
        for item in value:
            flatten(item, f"{path}[]", found)
    elif isinstance(value, dict):
        for key, item in value.items():
            flatten(item, f"{path}.{'*' if _RANDOM_KEY.fullmatch(key) else key}", found)
    return found


def shape_of(value):
    """For each object in `value`, its fields as `name:type|type`. A name with ? may be absent."""
    found, fields = flatten(value), defaultdict(list)
    for path, values in found.items():
        parent, _, name = path.rpartition(".")
        objects = sum(isinstance(each, dict) for each in found[parent])
        optional = not name.endswith(("[]", "*")) and len(values) < objects
        types = "|".join(sorted({_TYPES[type(each)] for each in values}))
        fields[parent].append(f"{name}{'?' * optional}:{types}")
    return {parent: ", ".join(names) for parent, names in fields.items()}


def _fields(shape):
    for parent, fields in shape.items():
        for field in fields.split(", "):
            name, _, types = field.rpartition(":")
            absent = {"absent"} if name.endswith("?") else set()
            yield f"{parent}.{name.removesuffix('?')}", set(types.split("|")) | absent


def lost_fields(then, now):
    today = dict(_fields(now))
    for path, types in _fields(then):
        allowed = types | {"integer"} if "number" in types else types
        if path not in today:
            yield f"{path} is gone"
        # A field that was only ever null gave no type to keep.
        elif types - {"absent"} != {"null"} and not today[path] <= allowed:
            yield f"{path} was {'|'.join(sorted(types))}, and is {'|'.join(sorted(today[path]))}"


def lost_values(then, now, path=""):
    """Where `now` differs from `then`, other than by having more fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            where = f"{path}.{key}" if path else key
            if key in now:
                yield from lost_values(value, now[key], where)
            else:
                yield f"{where} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from lost_values(*pair, f"{path}[{index}]")
    elif then != now:
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


def observe(step, status, text):
    """What is recorded of one answer: its status, its shape, and the values that `step` pins."""
    seen = {"status": status, "form": "text" if text.strip() else "empty"}
    if "says" in step:
        seen["said"] = step["says"] in text
    try:
        value, seen["form"] = json.loads(text), "json"
    except ValueError:
        try:
            value = [json.loads(line) for line in text.splitlines() or [""]]
        except ValueError:
            return seen
        seen["form"] = "json-lines"
    found = flatten(value)
    for path in step.get("pin", "").split():
        counted = path.startswith("#")
        seen[path] = len(found.get(path[1:], [])) if counted else found.get(path)
    if "keep" in step:
        path, *names = step["keep"].split()
        seen["rows"] = [[item.get(name) for name in names] for item in found.get(path, [])]
    return {**seen, "shape": shape_of(value)}


def losses(then, now):
    """Compares two results of `observe`."""
    plain = {key: value for key, value in then.items() if key not in ("shape", "rows")}
    return [*lost_values(plain, now)] or [
        *(f"{row} is gone" for row in then.get("rows", []) if row not in now["rows"]),
        *lost_fields(then.get("shape", {}), now.get("shape", {})),
    ]


def replay(steps, observe):
    """Every loss, a line each, since one run should show them all."""
    return "\n".join(
        f"{_label(step)}: {loss}"
        for step in steps
        for loss in losses(step["answer"], observe(step))
    )


def _label(step):
    return " ".join(str(step[x]) for x in ("run", "shell", "tool", "with", "address") if x in step)
