"""Follows a Python or Node script's strings from its literals to the files that it writes.

Nothing is executed. Where a condition cannot be told, both branches are followed.
"""

import ast
import re
import warnings
from collections import ChainMap
from contextlib import suppress
from dataclasses import dataclass

from lore_parsers.syntax.shell import script_library as library
from lore_parsers.syntax.shell.script_library import Name, Value, as_text, items_of
from lore_parsers.syntax.shell.simulation import Call, FailedError
from lore_parsers.syntax.shell.text import GAP, UNKNOWN, Text, join

_MIN_MESSAGE_CHARS = 4
_FRAME = re.compile(r'^ *File "(.+)", line (\d+), in <module>', re.MULTILINE)
_BARE_ERROR = re.compile(r"^(?:AssertionError|ValueError: substring not found)", re.MULTILINE)
_NODE_CRASH = re.compile(r"^Node\.js v\d|^ +at .*\[(?:eval|stdin)\]", re.MULTILINE)
_EXITS = ("exit", "SystemExit", "Error", "Exception")
_RESULT = "return"  # a keyword, so no variable has this name


@dataclass(slots=True)
class _Function:
    node: ast.FunctionDef | ast.Lambda
    running: bool = False


def _parse_python(source: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, MemoryError):
        return ast.parse(source).body
    return []


def run_python(call: Call, source: str, origin: str, argv: list[str]) -> None:
    statements = _parse_python(source)
    failure = _failed_statement(statements, origin, call.simulation.output)
    arguments = [Text(word) for word in (origin, *argv)]
    _Evaluator(call, {"sys.argv": arguments, **_location(call, origin)}).run(statements[:failure])
    if failure is not None:
        raise FailedError


def run_javascript(call: Call, source: str, origin: str, argv: list[str]) -> None:
    from lore_parsers.syntax import javascript

    if _NODE_CRASH.search(call.simulation.output):
        raise FailedError
    script = [] if origin in ("-e", "--eval", "-p") else [origin]
    arguments = [Text(word) for word in ("node", *script, *argv)]
    statements = javascript.parse(source, typescript=call.name != "node")
    _Evaluator(call, {"process.argv": arguments, **_location(call, origin)}).run(statements)


def _location(call: Call, origin: str) -> dict[str, Value]:
    """The names by which a script in a file finds the files around it."""
    if origin.startswith(("-", "<")):
        return {}
    file, folder = Text(call.path(origin)), Text(call.path(f"{origin}/.."))
    return {"__file__": file, "__filename": file, "__dirname": folder}


def _failed_statement(statements: list[ast.stmt], origin: str, output: str) -> int | None:
    """The index of the statement at which a traceback says that the script stopped."""
    frames = _FRAME.findall(output)
    if not frames and 'File "' not in output and _BARE_ERROR.search(output):
        return 0  # the traceback was cut off
    lines = {int(line) for file, line in frames if file.endswith(origin.removeprefix("./"))}
    for index, statement in enumerate(statements if lines else []):
        # Another script of the same command may be the one that failed.
        can_fail = not isinstance(getattr(statement, "value", None), ast.Constant)
        last = statement.end_lineno or statement.lineno
        if can_fail and any(statement.lineno <= line <= last for line in lines):
            return index
    return None


class _Evaluator:
    def __init__(self, call: Call, predefined: dict[str, Value]) -> None:
        self._call = call
        self._names: ChainMap[str, Value] = ChainMap(predefined)
        self._shared: set[str] = set()  # declared global somewhere

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._call.simulation.spend()
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self._value(source)
                for target in targets:
                    self._bind(target, value)
            case ast.AnnAssign(target, _, ast.expr() as source):
                self._bind(target, self._value(source))
            case ast.AugAssign(target, operator, source):
                self._bind(target, self._value(ast.BinOp(target, operator, source)))
            case ast.Expr(source):
                self._value(source)
            case ast.Return(ast.expr() as source):
                self._names[_RESULT] = self._value(source)
            case ast.FunctionDef(name):
                self._names[name] = _Function(node)
            case ast.Global(names) | ast.Nonlocal(names):
                self._shared.update(names)
            case _:
                self._block(node)

    def _block(self, node: ast.stmt) -> None:
        match node:
            case ast.For(target, source, body):
                for item in self._items(source):
                    self._bind(target, item)
                    self.run(body)
            case ast.With(items, body):
                for entry in items:
                    self._bind(entry.optional_vars, self._value(entry.context_expr))
                self.run(body)
            case ast.If():
                self._branches(node)
            case ast.While(body=body):
                self.run(body)
            case ast.Try(body, _, orelse, finalbody):
                self.run([*body, *orelse, *finalbody])

    def _branches(self, node: ast.If) -> None:
        condition = self._value(node.test)
        if condition is None or isinstance(condition, bool):
            self.run(node.body if condition else node.orelse)
            return
        reported = [x for x in (node.body, node.orelse) if self._was_reported(x)]
        for branch in reported or (node.body, node.orelse):
            self.run(branch)
            if reported and any(_callee(x).endswith(_EXITS) for x in branch):
                raise FailedError

    def _was_reported(self, branch: list[ast.stmt]) -> bool:
        """Whether the output holds a message of this branch, which shows that it was taken."""
        for statement in branch:
            if _callee(statement).endswith(("print", *_EXITS)) and (call := _call_of(statement)):
                message = " ".join(as_text(self._value(x)).body for x in call.args)
                known = message.partition(GAP)[0].strip()
                if len(known) >= _MIN_MESSAGE_CHARS and known in self._call.simulation.output:
                    return True
        return False

    def _bind(self, target: ast.expr | None, value: Value) -> None:
        match target:
            case ast.Name(name):
                self._names.maps[-1 if name in self._shared else 0][name] = value
            case ast.Tuple(targets) | ast.List(targets):
                fits = isinstance(value, list) and len(value) == len(targets)
                values = items_of(value) if fits else [library.derived(value)] * len(targets)
                for each, item in zip(targets, values, strict=True):
                    self._bind(each, item)
            case ast.Subscript(container, key):
                self._mutate(
                    container, library.store(self._value(container), self._value(key), value)
                )

    def _mutate(self, place: ast.expr, value: Value) -> None:
        """Text is immutable, so a change inside it is stored in the variable that holds it."""
        while isinstance(place, ast.Subscript):
            place = place.value
        if isinstance(value, Text) and isinstance(place, ast.Name):
            for scope in self._names.maps:
                if isinstance(scope.get(place.id), Text):
                    scope[place.id] = value
                    return

    def _value(self, node: ast.expr) -> Value:
        value = self._evaluate(node)
        size = len(value.body) + 100 * len(value.changes) if isinstance(value, Text) else 0
        self._call.simulation.spend(100 * len(value) if isinstance(value, list) else size)
        return value

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return library.literal(constant)
            case ast.Name(name):
                return self._names.get(name, Name(name))
            case ast.Attribute(owner, attribute):
                member = library.attribute(self._value(owner), attribute)
                return (
                    self._names.get(member.dotted, member) if isinstance(member, Name) else member
                )
            case ast.Call():
                return self._invoke(node)
            case ast.BinOp(left, operator, right):
                return library.operate(self._value(left), operator, self._value(right))
            case ast.Subscript(container, key):
                return library.select(self._value(container), self._value(key))
            case ast.JoinedStr(parts):
                return join(as_text(self._value(part)) for part in parts)
            case ast.FormattedValue(inner, -1, None):
                return self._value(inner)
            case ast.Lambda():
                return _Function(node)
        return self._composite(node)

    def _composite(self, node: ast.expr) -> Value:
        match node:
            case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
                return self._values(elements)
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return {as_text(self._value(k)).body: self._value(v) for k, v in pairs if k}
            case ast.ListComp(element, [loop]) | ast.GeneratorExp(element, [loop]):
                results = []
                for item in self._items(loop.iter):
                    self._bind(loop.target, item)
                    results.append(self._value(element))
                return results
            case ast.IfExp(_, first, second):
                return library.either(self._value(first), self._value(second))
            case ast.Slice(lower, upper, None):
                return slice(*(bound and self._value(bound) for bound in (lower, upper)))
        return UNKNOWN

    def _items(self, node: ast.expr) -> list[Value]:
        value = self._value(node)
        return items_of(self._call.read(value.name) if isinstance(value, library.File) else value)

    def _values(self, nodes: list[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            starred = isinstance(node, ast.Starred) and items_of(self._value(node.value))
            values += starred or [self._value(node)]
        return values

    def _invoke(self, node: ast.Call) -> Value:
        arguments = self._values(node.args)
        keywords = {x.arg: self._value(x.value) for x in node.keywords if x.arg}
        if isinstance(node.func, ast.Attribute):
            owner, name = self._value(node.func.value), node.func.attr
        else:
            owner, name = self._value(node.func), ""
        if isinstance(owner, _Function):
            return self._enter(owner, arguments, keywords)
        if name in ("sub", "subn"):  # a function may stand for the replacement
            arguments = [self._replacement(argument) for argument in arguments]
        result = library.invoke(self._call, owner, name, arguments, keywords)
        if isinstance(node.func, ast.Attribute) and name in library.INSERTING_METHODS:
            self._mutate(node.func.value, result)
        return result

    def _replacement(self, value: Value) -> Value:
        if not isinstance(value, _Function):
            return value
        return Text(as_text(self._enter(value, [UNKNOWN], {})).body.replace("\\", "\\\\"))

    def _enter(self, function: _Function, given: list[Value], keywords: dict[str, Value]) -> Value:
        if function.running:  # with conditions unknown, recursion would never end
            return library.derived(*given)
        signature, body = function.node.args, function.node.body
        names = [parameter.arg for parameter in signature.args]
        local = dict(zip(names[::-1], self._values(signature.defaults[::-1]), strict=False))
        local |= dict(zip(names, given, strict=False)) | keywords | {_RESULT: None}
        if signature.vararg:
            local[signature.vararg.arg] = given[len(names) :]
        self._names, function.running = self._names.new_child(local), True
        self.run(body if isinstance(body, list) else [ast.Return(body)])
        self._names, function.running = self._names.parents, False
        return local[_RESULT]


def _call_of(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.Expr(ast.Call() as call) | ast.Raise(ast.Call() as call):
            return call
    return None


def _callee(statement: ast.stmt) -> str:
    match _call_of(statement):
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""
