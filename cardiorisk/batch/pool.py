"""An ordered, bounded map over processes.

Each worker has a pipe of its own, so either side sees at once when the other dies. The standard
pools share one queue, and hang if a worker is killed while it writes there.
"""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import count, islice
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, TypeVar, cast

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_IN_FLIGHT = 4  # for each worker


def _serve(function: Callable[[Any], Any], pipe: Connection, parents: list[Connection]) -> None:
    def receive() -> None:
        try:
            while True:
                tasks.put(pipe.recv())
        finally:  # the parent is gone
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    for inherited in parents:
        inherited.close()
    tasks: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=receive, daemon=True).start()
    with suppress(ConnectionError):
        while True:
            pipe.send(function(tasks.get()))


def _start(function: Callable[[Any], Any], workers: int, stack: ExitStack) -> list[Connection]:
    context = get_context("fork") if sys.platform == "linux" else get_context("spawn")
    pipes: list[Connection] = []
    for _ in range(workers):
        ours, theirs = context.Pipe()
        pipes.append(stack.enter_context(ours))
        with theirs:
            worker = context.Process(target=_serve, args=(function, theirs, pipes), daemon=True)
            worker.start()
        stack.callback(worker.join)
        stack.callback(worker.kill)
    return pipes


def ordered_map(
    function: Callable[[Task], Result], tasks: Iterator[Task], workers: int
) -> Iterator[Result]:
    with ExitStack() as stack:
        held = {pipe: deque[int]() for pipe in _start(function, workers, stack)}  # task numbers
        finished: dict[int, Result] = {}
        sent = 0
        for wanted in count():
            more = list(islice(tasks, wanted + workers * _TASKS_IN_FLIGHT - sent))
            try:
                for task in more:
                    pipe = min(held, key=lambda pipe: len(held[pipe]))
                    pipe.send(task)
                    held[pipe].append(sent)
                    sent += 1
                if wanted == sent:
                    return
                while wanted not in finished:
                    for pipe in cast(list[Connection], wait(list(held))):
                        result = pipe.recv()
                        finished[held[pipe].popleft()] = result
            except (EOFError, OSError):
                raise OSError("a worker was killed; if memory ran out, use fewer workers") from None
            yield finished.pop(wanted)
