"""Makes typer commands of functions: with plain help, and without the cost of pydantic."""

from collections.abc import Callable
from typing import Any

from typer import BadParameter, Exit, Typer
from typer._click import Command, Context
from typer._click.exceptions import UsageError
from typer._click.utils import make_default_short_help
from typer._coercion import RuntimeParam
from typer._display import describe_number_range
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption
from typer.main import get_group, solve_typer_info_help
from typer.models import TyperInfo

Target = Typer | Callable[..., int | None]
HELP_FLAGS = ["-h", "--help"]
_HOOKS = ("guard", "remind")


def load(name: str, target: Target) -> Command:
    parent = Typer(rich_markup_mode=None)
    if isinstance(target, Typer):
        parent.add_typer(target, name=name)
    else:
        parent.command(name, cls=_Hook if name in _HOOKS else None)(target)
    return _made_plain(get_group(parent).commands[name])


def summary(target: Target) -> str:
    """The first sentence of its help, without the work of loading it."""
    text = solve_typer_info_help(TyperInfo(target)) if isinstance(target, Typer) else target.__doc__
    return make_default_short_help(text or "", 100)


def _made_plain(command: Command) -> Command:
    if command.help:  # a \b keeps the next paragraph from being wrapped
        command.help = command.help.replace("\n\nExample", "\n\n\b\nExample")
    for param in command.get_params(Context(command, help_option_names=HELP_FLAGS)):
        assert isinstance(param, TyperArgument | TyperOption)
        kind = param.type_descriptor
        param._runtime_param = _Converter(kind.parameter_info, kind.annotation)
        if isinstance(param, TyperArgument):
            param.metavar = param.metavar or param.name.upper()
            param.hidden = True  # the usage line and the description explain it
            continue
        param.metavar = param.metavar or ("N" if kind.annotation is int else "TEXT")
        if param.default is False:  # only a `bool | None` has a --no- form
            param.secondary_opts = []
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            _made_plain(subcommand)
    return command


class _Converter(RuntimeParam):
    """typer's own loads pydantic for any value, which takes longer than most commands do.

    This one knows text, whole numbers and lists. Any other type needs a `parser`.
    """

    def _coerce_value(self, value: Any, param: Any, ctx: Context) -> Any:
        if self.annotation is int:
            return _number(value, param.min, param.max)
        parse = self.parameter_info.parser or (lambda word: word)
        return [parse(word) for word in value] if isinstance(value, list | tuple) else parse(value)


def _number(word: str, least: int | None, most: int | None) -> int:
    try:
        number = int(word)
    except ValueError:
        raise BadParameter(f"{word!r} is not a valid integer.") from None
    if (least is not None and number < least) or (most is not None and number > most):
        raise BadParameter(f"{number} is not in the range {describe_number_range(least, most)}.")
    return number


class _Hook(TyperCommand):
    """To an agent, the exit code of wrong usage means "block the user"."""

    def make_context(self, *args: Any, **options: Any) -> Context:
        try:
            return super().make_context(*args, **options)
        except UsageError as error:
            error.show()
            raise Exit(0) from error
