"""Follows a parsed script on paper: its variables, its folder, its pipes and its redirects."""

import re
from contextlib import suppress
from dataclasses import replace

from lore_parsers.syntax.shell import grammar, powershell
from lore_parsers.syntax.shell.git import GitRecorder
from lore_parsers.syntax.shell.grammar import Expansion, Node, Pipeline, Script, Word
from lore_parsers.syntax.shell.programs import PROGRAMS, UNKNOWN_LINES, find
from lore_parsers.syntax.shell.simulation import NOWHERE, Call, FailedError, Scope, Simulation
from lore_parsers.syntax.shell.text import (
    EMPTY,
    GAP,
    KEPT,
    UNKNOWN,
    Text,
    TooLargeError,
    concatenate,
    join,
)

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
_PROGRAM_SUFFIX = re.compile(r"(?<=python)[\d.]*(?:\.exe)?$|\.exe$")
_INSTALLED = re.compile(r"(?:^/(?:usr/|usr/local/|opt/\w+/)?s?bin|/\.bin|venv/(?:bin|Scripts))/")
_POWERSHELL_SOURCE = re.compile(r"(?i)-c|-com\w*|-f|-file|.*\.ps1")
_TRUNCATING = {">", "1>", ">|", "&>"}
_APPENDING = {">>", "1>>", "&>>"}
_SHELLS = {"bash", "sh", "zsh", "dash", "source", "."}
_DECLARATIONS = {"export", "local", "declare", "readonly"}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm"}
# Programs that run another one, with the options of theirs that take a value.
_WRAPPERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("command", "builtin", "exec", "time", "nohup", "noglob", "rtk"), ()),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx"), ("-p", "--package", "--from")),
    **dict.fromkeys(_RUNNERS, ("--with", "--python")),
    "env": ("-u",),
    "nice": ("-n",),
    "sudo": ("-u",),
    "timeout": ("-k", "-s"),
    "xargs": ("-n", "-P", "-I", "-L", "-d"),
}


class Interpreter:
    def __init__(self, simulation: Simulation, git: GitRecorder, scope: Scope) -> None:
        self._simulation = simulation
        self._git = git
        self._scope = scope
        self._functions: dict[str, Script] = {}
        self._depth = 0

    def run_source(self, source: str, stdin: Text = UNKNOWN, is_powershell: bool = False) -> Text:
        if is_powershell or powershell.is_powershell(source):
            return self._powershell(source)
        self._simulation.spend(10 * len(source))
        return self._run(grammar.parse(source), stdin)

    def _powershell(self, source: str, script: Call | None = None) -> Text:
        from lore_parsers.syntax.shell.powershell.evaluator import run_powershell  # slow to import

        return run_powershell(source, self._simulation, self._scope, self._command, script)

    def _pwsh(self, call: Call) -> Text:
        words = call.arguments
        starts = (at for at, word in enumerate(words) if _POWERSHELL_SOURCE.fullmatch(word))
        first, *rest = words[next(starts, len(words)) :] or ["-"]
        source, script = " ".join(rest), None
        if first.lower().startswith("-f") and rest:
            first, *rest = rest
        if source == "-" or not first.lower().startswith("-c"):
            name = "-" if source == "-" else first.replace("\\", "/")
            source, script = call.run_script(name, rest), replace(call, name=name, arguments=rest)
        call.was_read = not call.unread_script
        outer, self._scope = self._scope, self._scope.copy()
        try:
            return self._powershell(source, script)
        finally:
            self._scope = outer

    def _run(self, script: Script, stdin: Text) -> Text:
        self._depth += 1
        if self._depth > grammar.MAX_DEPTH:
            raise TooLargeError
        printed = []
        failed = False
        for pipeline in script:
            if failed and pipeline.joined_by == "&&":
                continue
            directory = self._scope.directory
            is_fallback = pipeline.joined_by == "||" and not failed
            try:
                printed.append(self._pipeline(pipeline, stdin))
                failed = False
            except FailedError:
                failed = True
            if is_fallback:  # `cd a || cd b` stays in a
                self._scope.directory = directory
        self._depth -= 1
        return join(printed)

    def _pipeline(self, pipeline: Pipeline, stream: Text) -> Text:
        for index, node in enumerate(pipeline.nodes):
            try:
                stream = self._redirected(node, stream, piped_into=index > 0)
            except FailedError:
                if node is pipeline.nodes[-1]:
                    raise
                stream = UNKNOWN
        return stream

    def _redirected(self, node: Node, stdin: Text, piped_into: bool) -> Text:
        self._simulation.spend(len(stdin.body))
        shell = Call("sh", [], stdin, self._scope.directory, self._simulation)
        target, append = "", False
        for redirect in node.redirects:
            operator, word = redirect.operator, self._expand(redirect.word)
            self._simulation.spend(len(word))
            if operator.startswith("<<"):
                stdin = Text(word + "\n" if operator == "<<<" else word)
            elif operator == "<":
                stdin = shell.read(word)
            elif operator in _TRUNCATING or operator in _APPENDING:
                target, append = word, operator in _APPENDING
        if not target:
            return self._node(node, stdin, piped_into)
        if self._simulation.complains("sh", target):
            raise FailedError
        shown, self._scope.shown = self._scope.shown, False
        try:
            printed = self._node(node, stdin, piped_into)
            if (target + printed.body).strip(GAP + "\n"):  # `make > $LOG` tells of no file
                shell.write(target, printed, append=append)
        finally:
            self._scope.shown = shown
        return EMPTY

    def _node(self, node: Node, stdin: Text, piped_into: bool) -> Text:
        recalls = self._simulation.recalls
        words = [field for word in node.words for field in self._fields(word)]
        self._simulation.spend(sum(map(len, words)) + 50 * len(words))
        if node.body is None:
            with self._simulation.step(recalls):
                return self._command(words, stdin, piped_into)
        if node.function:
            self._functions[node.function] = node.body
            return EMPTY
        if node.subshell:
            return self._in_subshell(node.body, stdin)
        printed = []
        for value in words if node.variable else [GAP]:
            self._simulation.spend()
            self._scope.variables[node.variable] = value
            printed.append(self._run(node.body, stdin))
        return join(printed)

    def _in_subshell(self, script: Script | str, stdin: Text, scope: Scope | None = None) -> Text:
        outer, self._scope = self._scope, scope or self._scope.copy()
        self._simulation.spend(len(outer.variables))
        try:
            if isinstance(script, str):
                return self.run_source(script, stdin)
            return self._run(script, stdin)
        finally:
            self._scope = outer

    def _expand(self, word: Word) -> str:
        return concatenate([part if isinstance(part, str) else self._value(part) for part in word])

    def _fields(self, word: Word) -> list[str]:
        alone = word[0] if len(word) == 1 else None
        if isinstance(alone, str):
            return [alone]
        text = self._expand(word)
        self._simulation.spend(len(text))
        return text.split() if alone and not alone.quoted else [text]

    def _value(self, expansion: Expansion) -> str:
        if expansion.source == "PWD":
            return self._scope.directory
        if isinstance(expansion.source, str):
            name, _, default = expansion.source.partition(":-")
            return self._scope.variables.get(name, default if default[:1] == "/" else GAP)
        captured = self._scope.copy()
        captured.shown = False
        printed = self._in_subshell(expansion.source, UNKNOWN, captured)
        return self._simulation.source(printed).rstrip("\n").replace(KEPT, GAP)

    def _command(self, words: list[str], stdin: Text, piped_into: bool) -> Text:
        start = 0
        while start < len(words) and _ASSIGNMENT.match(words[start]):
            start += 1
        if start == len(words) or words[0] in _DECLARATIONS:
            for name, _, value in (x.partition("=") for x in words if _ASSIGNMENT.match(x)):
                self._scope.variables[name] = value
            return EMPTY
        scope, program = self._scope, words[start]
        name = program.rpartition("/")[2]
        name = _PROGRAM_SUFFIX.sub("", name) if "python" in name or "." in name else name
        in_other_repository = start and any(word.startswith("GIT_DIR=") for word in words[:start])
        directory = NOWHERE if in_other_repository else scope.directory
        call = Call(name, words[start + 1 :], stdin, directory, self._simulation, scope.shown)
        if name in ("cd", "pushd", "popd"):
            return self._change_directory(call)
        if name in _WRAPPERS:
            return self._command(_unwrap(call), stdin, piped_into)
        self._simulation.calls.append(call)
        if name == "git" or (name in ("lore", "lore-why") and call.arguments[:1] == ["commit"]):
            return self._git.run(call)
        self._git.see_other(call, piped_into)
        matters = name in PROGRAMS or name in _SHELLS or "/" in program
        if matters and self._simulation.complains("sh", program):
            raise FailedError
        return self._program(call, program)

    def _program(self, call: Call, program: str) -> Text:
        if call.name in self._functions:
            self._scope.variables |= _positional(call.arguments)
            return self._run(self._functions[call.name], call.stdin)
        if call.name in _SHELLS:
            return self._shell(call)
        if call.name.lower() in ("pwsh", "powershell"):
            return self._pwsh(call)
        if call.name == "find":
            self._find_actions(call)
        if run := PROGRAMS.get(call.name):
            return run(call)
        is_file = "/" in program and not _INSTALLED.search(program)
        if is_file and (source := call.run_script(program, call.arguments)):
            interpreter = source[2:].partition("\n")[0].split() if source[:2] == "#!" else ["sh"]
            return self._command([*interpreter, program, *call.arguments], call.stdin, False)
        return UNKNOWN_LINES

    def _shell(self, call: Call) -> Text:
        options, operands = call.options("o")
        script, *arguments = operands or ["-"]
        scope = self._scope.copy()
        scope.variables |= _positional(arguments[1:] if "c" in options else arguments)
        call.was_read = True
        if "n" in options:  # only checks the syntax
            return EMPTY
        if "c" in options:
            return self._in_subshell(script, call.stdin, scope)
        scope.variables |= dict.fromkeys(("0", "BASH_SOURCE", "BASH_SOURCE[0]"), script)
        return self._in_subshell(call.run_script(script, arguments), UNKNOWN, scope)

    def _find_actions(self, call: Call) -> None:
        found = find(call).body.strip()
        action: list[str] | None = None
        for word in call.arguments:
            if action is None:
                action = [] if word in ("-exec", "-execdir") else None
            elif word in (";", "+"):
                with suppress(FailedError):
                    self._command(action, UNKNOWN, False)
                action = None
            else:
                action.append(found if word == "{}" else word)

    def _change_directory(self, call: Call) -> Text:
        scope = self._scope
        target = (call.options()[1] or [scope.variables["HOME"]])[0]
        if self._simulation.complains("sh", target):
            raise FailedError
        if call.name == "popd":
            target = scope.pushed.pop() if scope.pushed else NOWHERE
        elif call.name == "pushd":
            scope.pushed.append(scope.directory)
        elif target == "-":
            target = scope.variables.get("OLDPWD", NOWHERE)
        scope.variables["OLDPWD"] = scope.directory
        scope.directory = NOWHERE if target.startswith(GAP) else call.path(target)
        return EMPTY


def _positional(arguments: list[str]) -> dict[str, str]:
    return {str(number): value for number, value in enumerate(arguments, start=1)}


def _unwrap(call: Call) -> list[str]:
    """The command that a wrapper such as `sudo` or `xargs` runs."""
    words, start = call.arguments, 0
    if call.name in _RUNNERS:
        if words[:1] != ["run"]:
            return [GAP]
        start = 1
    while start < len(words) and (words[start].startswith("-") or words[start][:1].isdecimal()):
        start += 2 if words[start] in _WRAPPERS[call.name] else 1
    if call.name in _RUNNERS and "".join(words[start : start + 1]).endswith(".py"):
        return ["python", *words[start:]]
    if call.name != "xargs":
        return words[start:]
    names = call.stdin.body.replace(KEPT, GAP).split()
    if "{}" in words[start:]:
        return [name for word in words[start:] for name in (names if word == "{}" else [word])]
    return [*(words[start:] or ["echo"]), *names]
