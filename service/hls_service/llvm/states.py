"""Turns a list of actions into a module, starting from the longest prefix that is still at hand."""

from collections import OrderedDict
from functools import lru_cache

from hls_service.llvm.exact_clone import exact_clone
from hls_service.llvm.module import Context, LlvmError, Module
from hls_service.llvm.passes import KNOWN_ACTIONS, unknown_action
from hls_service.llvm.transforms.actions import run_actions

Actions = tuple[str, ...]

MAX_KEPT = 64


class States:
    """The states of one program, in a context of their own.

    A kept state is handed to whoever continues from it, so stepping copies nothing. A checkpoint is a
    kept state that several will continue from: each of them gets an exact clone.
    """

    def __init__(self, bitcode: bytes) -> None:
        self.context = Context()
        self.original = self.context.parse(bitcode)
        # The numbers that LLVM appends to names depend on a counter that a clone does not inherit.
        self.context.keep_names(False)
        self.footprint = 0  # values ever made here; each leaves metadata in the context
        self._charged: dict[Module, int] = {}
        self._spare: Module | None = None
        self._kept: OrderedDict[Actions, Module] = OrderedDict()
        self._checkpoints: set[Actions] = set()

    def take(self, actions: Actions, checkpoint: int = 0) -> Module:
        """The module after `actions`, to `keep` or `drop`. Its first `checkpoint` actions will recur."""
        start = self._longest_kept_prefix(actions)
        if checkpoint > len(start):
            module = self._run(self._resume(start), actions[len(start) : checkpoint])
            start = actions[:checkpoint]
            self.keep(start, module)
        if checkpoint and checkpoint == len(start):
            self._checkpoints.add(start)
        return self._run(self._resume(start), actions[len(start) :])

    def prepare(self) -> None:
        """Copy the original ahead of need."""
        self._spare = self._spare or self._copy_original()

    def take_named(self) -> Module:
        """The unoptimised module, with the names that its blocks had in the user's file."""
        self.context.keep_names(True)
        module = self.original.clone()
        self.context.keep_names(False)
        return module

    def copy(self, module: Module) -> Module:
        """A copy to measure and close."""
        self.footprint += module.size
        return module.clone()

    def keep(self, actions: Actions, module: Module) -> None:
        if not actions or actions in self._kept:
            self.drop(module)
            return
        self._charge(module)
        self._kept[actions] = module
        if len(self._kept) > MAX_KEPT:
            oldest, evicted = self._kept.popitem(last=False)
            self._checkpoints.discard(oldest)
            self.drop(evicted)

    def drop(self, module: Module) -> None:
        self._charge(module)
        del self._charged[module]
        module.close()

    def close(self) -> None:
        self.context.close()

    def _longest_kept_prefix(self, actions: Actions) -> Actions:
        for likely in (actions, actions[:-1]):
            if likely in self._kept:
                return likely
        return max((kept for kept in self._kept if kept == actions[: len(kept)]), key=len, default=())

    def _charge(self, module: Module) -> None:
        """Count a module's values once, and a little more for each time that passes have changed it."""
        self.footprint += max(module.size - self._charged.get(module, 0), module.size // 16)
        self._charged[module] = module.size

    def _resume(self, start: Actions) -> Module:
        if not start:
            spare, self._spare = self._spare, None
            return spare or self._copy_original()
        if start not in self._checkpoints:
            return self._kept.pop(start)
        self._kept.move_to_end(start)
        return self.exact_copy(self._kept[start])

    def exact_copy(self, module: Module) -> Module:
        return exact_clone(module)

    def _copy_original(self) -> Module:
        return self.original.clone()

    def _run(self, module: Module, actions: Actions) -> Module:
        run_actions(module, actions)
        return module


def check_actions(actions: Actions, module: Module) -> None:
    """Refuse an action that LLVM cannot parse."""
    for action in actions:
        if action not in KNOWN_ACTIONS:
            _check_action(action, module.triple)


@lru_cache(4096)
def _check_action(action: str, triple: str) -> None:
    with Context() as context:
        empty = context.parse(b"")
        empty.set_default_target(triple)
        try:
            run_actions(empty, [action])
        except LlvmError as error:
            raise unknown_action(action, str(error)) from None
