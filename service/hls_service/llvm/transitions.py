"""Remembers which state a pass leads to, so that an agent that has nearly made up its mind costs almost nothing.

Such an agent seldom repeats a list. But its lists differ in passes that change nothing, so they meet in few states.
"""

from __future__ import annotations

import hashlib
import weakref
from dataclasses import dataclass, field
from operator import eq
from typing import Any, ClassVar, NamedTuple

from hls_service.llvm.exact_clone import use_order
from hls_service.llvm.module import Module
from hls_service.llvm.states import Actions, States
from hls_service.llvm.transforms.actions import run_actions

MAX_NODES = 40_000  # over all programs
_MIN_AGREEMENT = 0.4


@dataclass(eq=False, slots=True)
class Node:
    route: Actions  # the first way found here, less the passes that changed nothing
    edges: dict[str, Node] = field(default_factory=dict)
    cost: Any = None


class Shortcut(NamedTuple):
    actions: Actions  # that give the same state as those asked for
    node: Node | None  # that state, if it was followed to the end


class Transitions:
    """Telling a state costs half a pass. So this waits until episodes resemble each other."""

    _all: ClassVar[weakref.WeakSet[Transitions]] = weakref.WeakSet()

    def __init__(self) -> None:
        self._last_episode: Actions = ()
        self._agreement = 0.0  # a running mean of the share of places where an episode has the pass of the one before
        self._forget()
        self._all.add(self)

    def _forget(self) -> None:
        self._root = Node(())
        self._nodes: dict[bytes, Node] = {}

    def note_episode(self, actions: Actions) -> None:
        same = sum(map(eq, actions, self._last_episode)) / max(len(actions), 1)
        self._agreement += (same - self._agreement) / 10
        self._last_episode = actions

    def follow(self, states: States, actions: Actions) -> Shortcut:
        """Runs the passes whose outcome is unknown, and leaves the result with `states`."""
        if self._agreement < _MIN_AGREEMENT:
            return Shortcut(actions, None)
        if sum(len(each._nodes) for each in self._all) > MAX_NODES:
            for each in self._all:
                each._forget()
        node, module = self._root, None
        allowance = 1 + int(1 / max(1 - self._agreement, 0.05))  # new states; a track that is used again grows again
        for at, action in enumerate(actions):
            following = node.edges.get(action)
            if following is None:
                is_fork = any(other is not node for other in node.edges.values())
                if module and is_fork:
                    states.keep(node.route, module)
                    module = None
                module = module or states.take(node.route, len(node.route) if is_fork else 0)
                run_actions(module, [action])
                new = Node((*node.route, action))
                following = node.edges[action] = self._nodes.setdefault(fingerprint(module), new)
                allowance -= following is new
                if not allowance and at + 1 < len(actions):
                    states.keep(new.route, module)
                    return Shortcut(new.route + actions[at + 1 :], None)
            elif module and following is not node:
                states.keep(node.route, module)
                module = None
            node = following
        if module:
            states.keep(node.route, module)
        return Shortcut(node.route, node)


def fingerprint(module: Module) -> bytes:
    """Of all that `exact_clone` keeps, which is all that a later pass can see."""
    return hashlib.sha256(module.bitcode() + use_order(module)).digest()
