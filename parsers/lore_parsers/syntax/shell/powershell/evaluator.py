"""Follows a PowerShell script's strings from its literals to the files that it writes.

Conditions are not evaluated: every branch is followed, unless the output shows which was taken.
"""

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lore_parsers import paths
from lore_parsers.syntax.shell.powershell import cmdlets, values
from lore_parsers.syntax.shell.powershell.cmdlets import Errors, Invocation
from lore_parsers.syntax.shell.powershell.grammar import Node, parse
from lore_parsers.syntax.shell.powershell.values import as_lines, collected, items, text_of
from lore_parsers.syntax.shell.script_library import Name, Value, store
from lore_parsers.syntax.shell.simulation import Call, FailedError, Scope, Simulation
from lore_parsers.syntax.shell.text import GAP, UNKNOWN, Text, join

# Runs a program that is no cmdlet, given its words, its input and whether that was piped.
Program = Callable[[list[str], Text, bool], Text]

_NOT_PARSED = re.compile(r"^ParserError:|CategoryInfo +: ParserError", re.MULTILINE)
_EXITS = ("throw", "exit", "return", "continue", "break")
_PRINTS = ("write-output", "write-host", "write-error", "write-warning", "throw")
_MIN_MESSAGE_CHARS = 4


class _StoppedError(Exception):
    """The script went no further."""


def run_powershell(
    source: str, simulation: Simulation, scope: Scope, program: Program, script: Call | None = None
) -> Text:
    """`script` names the file that holds `source`, and has its arguments."""
    evaluator = _Evaluator(simulation, scope, program)
    if _NOT_PARSED.search(evaluator.errors.output):
        raise FailedError
    simulation.spend(10 * len(source))
    calls, files = len(simulation.calls), simulation.files
    try:
        printed = as_lines(evaluator.run(parse(source), script))
    except _StoppedError:
        raise FailedError from None
    if simulation.failed and not (simulation.calls[calls:] or evaluator.errors.reports):
        # Nothing but its own cmdlets can have failed, and the output does not say which.
        for path in simulation.files.keys() - files.keys():
            simulation.discard(path)
    return printed


class _Evaluator:
    def __init__(self, simulation: Simulation, scope: Scope, program: Program) -> None:
        self.errors = Errors(simulation.output)
        self._simulation, self._scope, self._program = simulation, scope, program
        # .NET resolves paths from where the process started, whatever `Set-Location` did since.
        self._start = scope.directory
        self._home = home = scope.variables["HOME"]
        temporary = Text(f"{home}/AppData/Local/Temp" if paths.is_windows(home) else "/tmp")
        predefined: dict[str, Value] = {"true": True, "false": False, "null": None}
        predefined |= dict.fromkeys(("home", "env:home", "env:userprofile"), Text(home))
        predefined |= dict.fromkeys(("env:temp", "env:tmp"), temporary)
        self._variables = ChainMap(predefined)
        self._functions: dict[str, Node] = {}
        self._arguments: tuple[dict[str, Value], list[Value]] = {}, []

    def run(self, block: Node, script: Call | None) -> list[Value]:
        if script is None:
            return self._run(block)
        words = [Node("option" if x[:1] == "-" else "text", x) for x in script.arguments]
        return self._script(block, script.name, words)

    def _script(self, block: Node, path: str, words: list[Node]) -> list[Value]:
        folder = Text(posixpath.dirname(self._call("").path(path)))
        return self._enter(block, words, {"psscriptroot": folder})

    def _enter(self, block: Node, words: list[Node], names: dict[str, Value]) -> list[Value]:
        self._arguments = self._given(words, lambda option: (option[1:].lower(), False))
        self._variables = self._variables.new_child(names | {"args": list(self._arguments[1])})
        try:
            return self._run(block)
        finally:
            self._variables = self._variables.parents

    def _call(self, name: str) -> Call:
        return Call(name, [], UNKNOWN, self._scope.directory, self._simulation)

    @contextmanager
    def _captured(self) -> Iterator[None]:
        shown, self._scope.shown = self._scope.shown, False
        try:
            yield
        finally:
            self._scope.shown = shown

    def _run(self, block: Node) -> list[Value]:
        return [item for node in block.parts for item in self._attempt(node) or ()]

    def _attempt(self, node: Node) -> list[Value] | None:
        """None if it failed, which by default does not end a script."""
        try:
            with self._simulation.step(self._simulation.recalls):
                return self._statement(node)
        except FailedError:
            if text_of(self._variables.get("erroractionpreference")).body.lower() == "stop":
                raise _StoppedError from None
            return None

    def _statement(self, node: Node) -> list[Value]:
        self._simulation.spend()
        match node.kind:
            case "pipeline":
                return self._pipeline(node.parts)
            case "chain":
                return self._chain(node.parts)
            case "assignment":
                self._assign(node.parts[0], node.text, self._result(node.parts[1]))
            case "if":
                return self._branches(node.parts)
            case "foreach":
                each = items(self._value(node.parts[0]))
                return self._repeat(node.parts[1], node.text, each)
            case "function":
                self._functions[node.text] = Node(
                    "block", "", [node.parts[0], *node.parts[1].parts]
                )
            case "param":
                self._bind(node.parts)
        return []

    def _chain(self, steps: list[Node]) -> list[Value]:
        printed: list[Value] = []
        failed = False
        for step in steps:
            if not (failed and step.text == "&&"):
                result = self._attempt(step.parts[0])
                printed, failed = printed + (result or []), result is None
        return printed

    def _repeat(self, block: Node, name: str, each: list[Value]) -> list[Value]:
        printed = []
        for item in each:
            self._simulation.spend()
            self._variables[name] = item
            printed += self._run(block)
        if any(isinstance(item, values.Lines) for item in each) and name == "_":
            return values.split_lines(as_lines(printed).carried())
        return printed

    def _bind(self, parameters: list[Node]) -> None:
        named, operands = self._arguments
        for each in parameters:
            if each.text in named or operands:
                value = named[each.text] if each.text in named else operands.pop(0)
            else:
                value = self._value(each.parts[0]) if each.parts else UNKNOWN
            self._variables[each.text] = value

    def _assign(self, place: Node, operator: str, value: Value) -> None:
        if operator != "=":
            value = values.operate(self._value(place), operator[0], value)
        if place.kind == "variable" and place.text != "null":
            self._variables[place.text] = value
        elif place.kind == "index":
            owner, key = map(self._value, place.parts)
            if isinstance(owner, list | dict):
                store(owner, key, value)

    def _branches(self, parts: list[Node]) -> list[Value]:
        for condition in parts[::2]:
            self._value(condition)
        branches = parts[1::2]
        reported = [branch for branch in branches if self._was_reported(branch)]
        results = []
        for branch in reported or branches:
            names = {_command_name(statement) for statement in branch.parts}
            if reported and names & {"throw", "exit"}:
                self._run(branch)
                raise _StoppedError
            if "throw" not in names:
                results.append(self._run(branch))
        if len(results) > 1 and all(len(x) == 1 and not text_of(x).body.strip() for x in results):
            return results[0]  # a choice between line ends
        return [item for result in results for item in result]

    def _was_reported(self, branch: Node) -> bool:
        """Whether the output holds a message of this branch, which shows that it was taken."""
        for statement in branch.parts:
            first = statement.parts[0] if statement.kind == "pipeline" else statement
            words = first.parts[1:2] if _command_name(statement) in _PRINTS else [first]
            if len(statement.parts) == 1 and words and words[0].kind in ("text", "string"):
                known = text_of(self._value(words[0])).body.partition(GAP)[0].strip()
                if len(known) >= _MIN_MESSAGE_CHARS and known in self.errors.output:
                    return True
        return False

    def _pipeline(self, steps: list[Node]) -> list[Value]:
        piped: list[Value] | None = None
        if _name_of(steps[-1]) in ("out-null", "out-file", "set-content", "add-content"):
            with self._captured():
                for step in steps:
                    piped = self._step(step, piped)
        else:
            for step in steps:
                piped = self._step(step, piped)
        return piped or []

    def _step(self, node: Node, piped: list[Value] | None) -> list[Value]:
        if node.kind == "command":
            return self._command(node.parts, piped) if node.parts else []
        if node.kind != "redirect":
            return items(self._value(node))
        target = self._value(node.parts[1])
        self._redirect(target, [], append=node.text.endswith(">>"))  # before the step can read it
        with self._captured():
            self._redirect(target, self._step(node.parts[0], piped), append=True)
        return []

    def _redirect(self, target: Value, printed: list[Value], append: bool) -> None:
        named = {"path": target, "append": append}
        call = self._call("out-file")
        cmdlets.CMDLETS[call.name](Invocation(call, self.errors, self._home, named, [], printed))

    def _command(self, words: list[Node], piped: list[Value] | None) -> list[Value]:
        first = self._value(words[0])
        if isinstance(first, Node):  # `& { … }`
            return self._enter(first, words[1:], {})
        program = text_of(first).body.replace("\\", "/")
        name = cmdlets.ALIASES.get(program.lower(), program.lower())
        if name in self._functions:
            return self._enter(self._functions[name], words[1:], {})
        if name in _EXITS:
            return items(self._value(words[1])) if name == "return" and words[1:] else []
        if name.endswith(".ps1"):
            self.errors.check(name, "")
            self._simulation.calls.append(call := self._call(posixpath.basename(program)))
            source = call.run_script(program, [word.text for word in words[1:]])
            self._simulation.spend(10 * len(source))
            return self._script(parse(source), program, words[1:])
        if name in cmdlets.CMDLETS or name in cmdlets.EQUIVALENTS or name == "foreach-object":
            given = self._given(words[1:], cmdlets.parameter)
            return self._cmdlet(
                Invocation(self._call(name), self.errors, self._home, *given, piped)
            )
        arguments = [text_of(x).body for word in words[1:] for x in items(self._value(word))]
        stdin = UNKNOWN if piped is None else as_lines(piped)
        return values.split_lines(self._program([program, *arguments], stdin, piped is not None))

    def _cmdlet(self, cmdlet: Invocation) -> list[Value]:
        name = cmdlet.call.name
        if name == "foreach-object":
            block = cmdlet.take("process")
            return self._repeat(block, "_", cmdlet.piped or []) if isinstance(block, Node) else []
        if name in cmdlets.CMDLETS:
            return cmdlets.CMDLETS[name](cmdlet)
        operands = [*cmdlet.paths(), *cmdlet.paths("destination")]
        self._program([cmdlets.EQUIVALENTS[name], "--", *operands], UNKNOWN, False)
        return []

    def _given(
        self, words: list[Node], parameter: Callable[[str], tuple[str, bool]]
    ) -> tuple[dict[str, Value], list[Value]]:
        """Arguments by name, and those that have none."""
        named: dict[str, Value] = {}
        operands, waiting = [], ""
        for word in words:
            if word.kind == "option":
                name, is_switch = parameter(word.text)
                named[name] = self._value(word.parts[0]) if word.parts else True
                waiting = "" if is_switch or word.parts else name
            elif waiting:
                named[waiting], waiting = self._value(word), ""
            elif word.kind == "bare" and isinstance(table := self._splatted(word.text), dict):
                named |= {parameter(f"-{key}")[0]: value for key, value in table.items()}
            else:
                operands.append(self._value(word))
        return named, operands

    def _splatted(self, word: str) -> Value:
        return self._variables.get(word[1:].lower()) if word.startswith("@") else None

    def _result(self, statement: Node) -> Value:
        """The value of a statement. A lone expression keeps its type, even as an empty list."""
        with self._captured():
            if statement.kind == "pipeline" and len(statement.parts) == 1:
                (step,) = statement.parts
                if step.kind not in ("command", "redirect"):
                    return self._value(step)
            return collected(self._statement(statement))

    def _value(self, node: Node) -> Value:
        value = self._evaluate(node)
        size = len(value.body) + 100 * len(value.changes) if isinstance(value, Text) else 0
        if isinstance(value, list):
            size = sum(100 + len(x.body) if isinstance(x, Text) else 100 for x in value)
        self._simulation.spend(size)
        return value

    def _evaluate(self, node: Node) -> Value:
        match node.kind:
            case "text" | "bare" | "option":
                return Text(node.text)
            case "number":
                return int(node.text)
            case "type":
                return Name(node.text)
            case "variable" if node.text == "pwd":
                return Text(self._scope.directory)
            case "variable":
                return self._variables.get(node.text.replace("psitem", "_"), UNKNOWN)
            case "block":
                return self._block(node)
            case "table":
                entries = (entry.parts for entry in node.parts)
                return {text_of(self._value(k)).body: self._result(v) for k, v in entries}
        return self._composite(node, [self._value(part) for part in node.parts])

    def _block(self, node: Node) -> Value:
        if node.text == "{":
            return node
        if node.text == "(" and len(node.parts) == 1:
            return self._result(node.parts[0])
        with self._captured():
            printed = self._run(node)
        return printed if node.text == "@(" else collected(printed)

    def _composite(self, node: Node, parts: list[Value]) -> Value:
        match node.kind, parts:
            case "string", _:
                return join(map(text_of, parts or [None]))
            case "list", _:
                return parts
            case "operator", [left, *rest]:
                return values.operate(left, node.text, rest[0] if rest else None)
            case "member", [owner]:
                return values.member(owner, node.text)
            case "index", [owner, key]:
                return values.element(owner, key)
            case "method", [Name("io.file"), *arguments]:
                call = Call(node.text, [], UNKNOWN, self._start, self._simulation)
                return cmdlets.file_method(call, self.errors, arguments)
            case "method", [Name(kind), *arguments]:
                return values.static_method(kind, node.text, arguments)
            case "method", [owner, *arguments]:
                return values.method(owner, node.text, arguments)
        return UNKNOWN


def _command_name(statement: Node) -> str:
    return _name_of(statement.parts[0]) if statement.kind == "pipeline" else ""


def _name_of(step: Node) -> str:
    name = step.parts[0].text.lower() if step.kind == "command" and step.parts else ""
    return cmdlets.ALIASES.get(name, name)
