"""The names and parameters of our own transformations. Clients import this, so it imports nothing heavy."""

import re

from hls_service.errors import InputError

EVERYWHERE = "*"
COMPLETELY = 0  # as a factor
MAX_NUMBER = 100_000
MAX_GROWTH = 5000  # instructions, by one `unroll`; more is slow to optimise, and too large anyway

_PLACE, _NAME, _NUMBER = r"\*|[\w.+-]+:\d+", r"\*|[\w.$]+", r"\d{1,6}"
_PATTERNS = {"LOOP": _PLACE, "LINE": _PLACE, "FUNCTION": _NAME, "FACTOR": rf"full|{_NUMBER}", "SIZE": _NUMBER}
PARAMETERS = {
    "unroll": ("LOOP", "FACTOR"),
    "unroll-small": ("SIZE",),
    "jam": ("LOOP", "FACTOR"),
    "inline-call": ("FUNCTION", "LINE"),
    "if-convert": ("LOOP", "SIZE"),
    "check-overlap": (),
    "check-addresses": ("LOOP",),
    "index-pointers": (),
    "widen-accesses": ("SIZE",),
    "keep-accumulators": (),
    "divide-by-multiplying": (),
    "multiply-by-shifting": ("SIZE",),
    "balance": (),
    "mask-selects": ("LOOP",),
    "globals-to-registers": ("SIZE",),
    "expand-copies": ("SIZE",),
}


def is_own(action: str) -> bool:
    return action.partition("<")[0] in PARAMETERS


def own_action(name: str, *arguments: str | int) -> str:
    """
    >>> own_action("unroll", "fir.c:12", COMPLETELY), own_action("balance")
    ('unroll<fir.c:12;full>', 'balance')
    """
    pairs = zip(PARAMETERS[name], arguments, strict=True)
    texts = ["full" if (kind, it) == ("FACTOR", COMPLETELY) else str(it) for kind, it in pairs]
    return f"{name}<{';'.join(texts)}>" if texts else name


def parse_own(action: str) -> tuple[str, list[str | int]]:
    name = action.partition("<")[0]
    kinds = PARAMETERS[name]
    pattern = ";".join(f"({_PATTERNS[kind]})" for kind in kinds)
    if found := re.fullmatch(f"{name}<{pattern}>" if kinds else name, action, re.ASCII):
        texts = (
            str(COMPLETELY) if (kind, it) == ("FACTOR", "full") else it
            for kind, it in zip(kinds, found.groups(), strict=True)
        )
        values = [int(it) if kind in ("FACTOR", "SIZE") else it for kind, it in zip(kinds, texts, strict=True)]
        if all(isinstance(it, str) or it <= MAX_NUMBER for it in values):
            return name, values
    form = f"{name}<{';'.join(kinds)}>" if kinds else name
    hint = f" A place is like fir.c:12, or * for all, and a number is at most {MAX_NUMBER:,}." if kinds else ""
    raise InputError(f"cannot run the pass {action!r}. Write {form}.{hint}")


def as_place(line: str) -> str:
    """A source line as an action names it.

    >>> as_place("my fir (2).c:12")
    'my_fir__2_.c:12'
    """
    file, _, number = line.rpartition(":")
    return re.sub(r"[^\w.+-]", "_", file, flags=re.ASCII) + f":{number}"
