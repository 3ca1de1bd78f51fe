"""Evaluates Tcl's expressions: arithmetic, comparisons and logic."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from hls_service.projects.tcl import Interpreter
from hls_service.projects.tcl_syntax import Part
from hls_service.projects.tcl_values import TclError, Unknown, Value, as_number, as_truth, first_unknown, flag

_LEVELS = ("||", "&&", "|", "^", "&", "== != eq ne in ni", "< > <= >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_LARGE = 1 << 64
_ARITHMETIC: dict[str, Callable[..., int | float]] = {
    "+": lambda left, right=0: left + right,
    "-": lambda left, right=None: -left if right is None else left - right,
    "*": operator.mul,
    "/": lambda left, right: left // right if isinstance(left + right, int) else left / right,
    "%": lambda left, right: operator.index(left) % operator.index(right),
    "**": lambda left, right: int(left**right) if isinstance(left + right, int) else math.pow(left, right),
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "~": operator.invert,
    "abs": abs,
    "int": math.trunc,
    "double": float,
    "round": lambda number: int(math.copysign(math.floor(abs(number) + 0.5), number)),
    "ceil": lambda number: float(math.ceil(number)),
    "floor": lambda number: float(math.floor(number)),
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "pow": math.pow,
    "sqrt": math.sqrt,
}
_SPACE = re.compile(r"(?:\s|\\\n)*")
_BINARY = re.compile(r"\*\*|<<|>>|[<>=!]=|&&|\|\||(?:eq|ne|in|ni)(?![A-Za-z])|[-+*/%<>&|^]")
_LITERAL = re.compile(r"0[xXbB][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[A-Za-z]\w*")


def evaluate(tcl: Interpreter, text: Value) -> Value:
    return text if isinstance(text, Unknown) else _Expression(tcl, text).whole()


def condition(tcl: Interpreter, text: Value) -> bool | Unknown:
    return _truth(evaluate(tcl, text))


def _truth(value: Value) -> bool | Unknown:
    return value if isinstance(value, Unknown) else as_truth(value)


class _Expression:
    """Evaluates as it reads. `reached` is false in an operand that `&&`, `||` or `?:` passes over."""

    def __init__(self, tcl: Interpreter, text: str) -> None:
        self._tcl = tcl
        self._parser = tcl.parser(text)

    def whole(self) -> Value:
        value = self._choice(True)
        self._expect("")
        number = as_number(value) if isinstance(value, str) else None
        return value if number is None else str(number)

    def _accept(self, sign: str) -> bool:
        self._parser.take(_SPACE)
        found = self._parser.peek() == sign
        self._parser.at += found * len(sign)
        return found

    def _expect(self, sign: str) -> None:
        if not self._accept(sign):
            raise self._malformed()

    def _malformed(self) -> TclError:
        return TclError(f"{self._parser.text[:80]!r} is no expression")

    def _choice(self, reached: bool | Unknown) -> Value:
        value = self._binary(0, reached)
        if not self._accept("?"):
            return value
        test = reached and _truth(value)
        with self._tcl.budget.deeper(self._tcl.place):
            first = self._choice(_narrowed(reached, test, True))
            self._expect(":")
            second = self._choice(_narrowed(reached, test, False))
        return test if isinstance(test, Unknown) else first if test else second

    def _binary(self, level: int, reached: bool | Unknown) -> Value:
        with self._tcl.budget.deeper(self._tcl.place):
            left = self._operand(reached)
            while True:
                self._parser.take(_SPACE)
                sign = self._parser.take(_BINARY)
                if _PRECEDENCE.get(sign, -1) < level:
                    self._parser.at -= len(sign)
                    return left
                if sign in ("&&", "||"):
                    left = self._logic(sign, left, reached)
                else:
                    right = self._binary(_PRECEDENCE[sign] + (sign != "**"), reached)
                    left = self._apply(sign, [left, right]) if reached else ""

    def _logic(self, sign: str, left: Value, reached: bool | Unknown) -> Value:
        decisive = sign == "||"
        test = reached and _truth(left)
        right = self._binary(_PRECEDENCE[sign] + 1, _narrowed(reached, test, not decisive))
        if not reached or test is decisive or _truth(right) is decisive:
            return flag(decisive)
        return first_unknown([left, right]) or flag(not decisive)

    def _operand(self, reached: bool | Unknown) -> Value:
        for sign in "-+!~":
            if self._accept(sign):
                value = self._binary(len(_LEVELS), reached)
                return self._apply(sign, [value]) if reached else ""
        if self._accept("("):
            value = self._choice(reached)
            self._expect(")")
            return value
        if not (word := self._parser.take(_LITERAL)):
            return self._substituted(self._parts(), reached)
        if not (word[0].isalpha() and self._accept("(")):
            return word
        arguments: list[Value] = []
        while not self._accept(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._choice(reached))
        return self._apply(word, arguments) if reached else ""

    def _parts(self) -> tuple[Part, ...]:
        parser = self._parser
        readers = {"$": parser.variable, "[": parser.substitution, "{": parser.braced}
        if parser.peek() in readers:
            return (readers[parser.peek()](),)
        if parser.peek() == '"':
            return parser.enclosed('"')
        raise self._malformed()

    def _substituted(self, parts: tuple[Part, ...], reached: bool | Unknown) -> Value:
        if not isinstance(reached, Unknown):
            return self._tcl.substitute(parts) if reached else ""
        values: list[Value] = [reached]
        self._tcl.perhaps(reached, lambda: values.append(self._tcl.substitute(parts)))
        return values[-1]

    def _apply(self, sign: str, values: list[Value]) -> Value:
        if unknown := first_unknown(values):
            return unknown
        texts = [str(value) for value in values]
        self._tcl.budget.spend_on_text(self._tcl.place, sum(map(len, texts)))
        numbers = [as_number(text) for text in texts]
        if sign == "!":
            return flag(not as_truth(texts[0]))
        if sign in ("eq", "ne") and len(texts) == 2:
            return flag((texts[0] == texts[1]) == (sign == "eq"))
        if sign in ("in", "ni") and len(texts) == 2:
            return flag((texts[0] in self._tcl.items(texts[1])) == (sign == "in"))
        if sign in _COMPARISONS:
            return flag(_COMPARISONS[sign](*(texts if None in numbers else numbers)))
        if sign not in _ARITHMETIC:
            return self._tcl.skip(f"the result of `{sign[:80]}()`")
        if sign in ("**", "<<") and abs(numbers[1] or 0) > 64:
            return self._tcl.skip("a number of more than 64 bits")
        try:
            result = _ARITHMETIC[sign](*numbers) if None not in numbers else None
        except (ArithmeticError, TypeError, ValueError):
            result = None
        if result is None:
            raise TclError(f"`{sign}` cannot be applied to {' and '.join(repr(text[:80]) for text in texts)}")
        return str(result) if abs(result) < _LARGE else self._tcl.skip("a number of more than 64 bits")


def _narrowed(reached: bool | Unknown, test: bool | Unknown, wanted: bool) -> bool | Unknown:
    """Whether an operand is reached that needs `test` to be `wanted`."""
    return reached and (test if isinstance(test, Unknown) else test == wanted and reached)
