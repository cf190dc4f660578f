"""Runs a hook so that nothing which happens in it can hold up or block the agent."""

from __future__ import annotations

import _thread  # `threading` is too slow to import
import gc
import os
import sys

from lore_why.agents.hooks.call import HookCall, read_input, read_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn, TypeVar

    T = TypeVar("T")

OFF_SWITCH = "LORE_NO_HOOKS"
_INPUT_SECONDS = 1.5
_WORK_SECONDS = 7


def run_and_exit(hook: str, arguments: list[str]) -> NoReturn:
    gc.disable()  # the process is over before collecting would pay
    try:
        if not os.environ.get(OFF_SWITCH) and (answer := _answer(hook, arguments)):
            sys.stdout.buffer.write(answer.encode("utf-8", "replace") + b"\n")
            sys.stdout.flush()
    finally:
        os._exit(0)  # waits for no thread that overran, and skips the interpreter's clean-up


def with_deadline(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or TimeoutError. Late work runs on until the process ends."""
    results: list[T] = []
    errors: list[BaseException] = []
    done = _thread.allocate_lock()

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        done.release()

    done.acquire()
    _thread.start_new_thread(attempt, ())
    if not done.acquire(timeout=seconds):
        raise TimeoutError(f"gave up after {seconds:g} seconds")
    if errors:
        raise errors[0]
    return results[0]


def _answer(hook: str, arguments: list[str]) -> str:
    options, unknown = read_options(arguments)
    call = HookCall(hook, options, {})
    if unknown:
        _log(call, f"Ignored the unknown flag {unknown[0]}.")
    try:
        call.fields = with_deadline(_INPUT_SECONDS, read_input)
    except Exception as error:
        late = isinstance(error, TimeoutError)
        _log(call, "No complete JSON object arrived on stdin." if late else error)
    try:
        return with_deadline(_WORK_SECONDS, lambda: _respond(call))
    except Exception as error:
        _log(call, error)
        return ""


def _respond(call: HookCall) -> str:
    call.understand()
    module = __import__(f"lore_why.agents.hooks.{call.hook}", fromlist=["respond"])
    return str(module.respond(call))


def _log(call: HookCall, problem: Exception | str) -> None:
    from lore_why.agents.hooks.failures import record

    record(call.hook, call.directory, problem)
