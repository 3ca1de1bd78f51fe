"""Pieces of Verilog text, with exact widths."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from hls_service.llvm.ir import as_signed


@dataclass(eq=False)
class Signal:
    """A wire or register, or with no name a constant. It notes which of its bits are read."""

    name: str
    width: int
    value: int = 0
    read: int = 0

    def __str__(self) -> str:
        return self.bits(0, self.width)

    @property
    def is_constant(self) -> bool:
        return not self.name

    def bits(self, low: int, count: int) -> str:
        self.read |= ones(count) << low
        if self.is_constant:
            return literal(self.value >> low, count)
        if count == self.width:
            return self.name
        return f"{self.name}[{low}]" if count == 1 else f"{self.name}[{low + count - 1}:{low}]"

    def resized(self, width: int, is_signed: bool = False) -> str:
        if width <= self.width:
            return self.bits(0, width)
        if self.is_constant:
            return literal(self.signed if is_signed else self.value, width)
        extra = width - self.width
        return joined([f"{{{extra}{{{self.bits(self.width - 1, 1)}}}}}" if is_signed else literal(0, extra), str(self)])

    @property
    def signed(self) -> int:
        return as_signed(self.value, self.width)

    def declared(self, kind: str) -> str:
        return f"{kind} [{self.width - 1}:0] {self.name}" if self.width > 1 else f"{kind} {self.name}"


def constant(value: int, width: int) -> Signal:
    return Signal("", width, value & ones(width))


def ones(count: int) -> int:
    return (1 << count) - 1


def literal(value: int, width: int) -> str:
    value &= ones(width)
    return f"{width}'d{value}" if value < 1 << 16 else f"{width}'h{value:x}"


def joined(parts: list[str]) -> str:
    """The highest bits first."""
    return parts[0] if len(parts) == 1 else f"{{{', '.join(parts)}}}"


def bits_for(count: int) -> int:
    """To number so many things."""
    return max((count - 1).bit_length(), 1)


def identifier(name: str) -> str:
    text = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:48].rstrip("_")
    return text if text[:1].isalpha() else f"x{text}"


def unique(name: str, taken: set[str]) -> str:
    """Also on a disk that ignores case."""
    stem, number = name, 1
    while name.lower() in taken:
        name = f"{stem}_{(number := number + 1)}"
    taken.add(name.lower())
    return name


def comment(text: str) -> str:
    """A user's text can neither end the line nor be read as a tool's directive."""
    return "// " + re.sub(r"(?i)^\W*(verilator|synopsys|synthesis|pragma|ambit|cadence)", r"the \1", ascii(text)[1:-1])


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def block(head: str, lines: list[str]) -> list[str]:
    if len(lines) == 1:
        return [f"{head} {lines[0]}"]
    return [f"{head} begin", *indented(lines), "end"]


def listed(items: list[str]) -> list[str]:
    return indented([*(f"{item}," for item in items[:-1]), *items[-1:]])


def instance(
    module: str, name: str, ports: Mapping[str, object], parameters: Mapping[str, object] | None = None
) -> list[str]:
    settings = f" #({', '.join(f'.{key}({value})' for key, value in parameters.items())})" if parameters else ""
    return [f"{module}{settings} {name} (", *listed([f".{port}({signal})" for port, signal in ports.items()]), ");"]


def unused(signals: Iterable[Signal]) -> list[str]:
    """Tells a linter that we know."""
    names = [signal.name for signal in signals if signal.read != ones(signal.width)]
    rows = [", ".join(names[at : at + 8]) for at in range(0, len(names), 8)]
    return ["// Not all of their bits are needed.", "wire unused = &{", *listed(rows), "};"] if names else []


def module_text(name: str, about: list[str], ports: list[str], sections: list[list[str]]) -> str:
    body = [line for section in sections if section for line in (*section, "")][:-1]
    return "\n".join([*map(comment, about), f"module {name} (", *listed(ports), ");", *indented(body), "endmodule", ""])
