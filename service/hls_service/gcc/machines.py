"""What block counters need to know of x86-64 and AArch64.

A counter changes no register and no flag that is still needed. `start` maps a file over the counters before `main`,
with system calls of its own. So the link stays as it is, and the counts survive a kill.
"""

import re
from abc import ABC, abstractmethod

COUNTERS, PATH = ".Lhls_gym_counters", ".Lhls_gym_path"
PAGE = 1 << 16  # the largest that Linux uses


class Machine(ABC):
    BRANCH: re.Pattern[str]  # mnemonics
    JUMP: re.Pattern[str]
    CALL: re.Pattern[str]

    def __init__(self, is_atomic: bool) -> None:
        self.is_atomic = is_atomic

    @abstractmethod
    def counted(self, block: list[str], slot: int) -> list[str]:
        """The lines of a block, with its counter."""

    @abstractmethod
    def start(self, length: int) -> str: ...

    def widened(self, assembly: str) -> str:
        """Makes room for the counters."""
        return assembly

    def repeated(self, instruction: str, slot: int) -> str:
        """A string instruction that counts its elements."""
        raise NotImplementedError


class X86(Machine):
    BRANCH, JUMP, CALL = re.compile(r"j(?!mp)"), re.compile(r"jmp|ret|notrack|ud2"), re.compile(r"call|jmp")
    _SETS_FLAGS = re.compile(r"\t((cmp|test|add|sub|and|or|xor|neg)[bwlq]\t(?!.*@)|ret$)")

    def counted(self, block: list[str], slot: int) -> list[str]:
        counter = f"{COUNTERS}+{8 * slot}(%rip)"
        increment = f"\t{'lock ' * self.is_atomic}incq {counter}"
        for at, line in enumerate(block):
            if self._SETS_FLAGS.match(line):
                return [*block[:at], increment, *block[at:]]
            if line.startswith(("\tcall", "#APP")):
                break
        if self.is_atomic:
            return [self._saving("pushf", increment, "popf"), *block]
        return [
            self._saving("push %rax", f"mov {counter},%rax; lea 1(%rax),%rax; mov %rax,{counter}", "pop %rax"),
            *block,
        ]

    def repeated(self, instruction: str, slot: int) -> str:
        before, after = (
            self._saving("pushf", f"lock {o} %rcx,{COUNTERS}+{8 * slot}(%rip)", "popf") for o in ("add", "sub")
        )
        return f"{before}\n{instruction}\n{after}"

    @staticmethod
    def _saving(save: str, code: str, restore: str) -> str:
        return f"\tlea -128(%rsp),%rsp; {save}; {code}; {restore}; lea 128(%rsp),%rsp"  # past the red zone

    def start(self, length: int) -> str:
        return f"""
            lea {PATH}(%rip),%rdi; mov $2,%esi; mov $2,%eax; syscall
            mov %rax,%r8; lea {COUNTERS}(%rip),%rdi; mov ${length},%esi; mov $3,%edx; mov $0x11,%r10d; xor %r9d,%r9d
            mov $9,%eax; syscall
            mov %r8,%rdi; mov $3,%eax; syscall
            ret"""


class AArch64(Machine):
    BRANCH = re.compile(r"b\.?(eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)$|[ct]bn?z")
    JUMP, CALL = re.compile(r"br?$|ret|brk"), re.compile(r"bl?$")
    _DISPATCH = re.compile(r"\tldr[bh]\t(.*uxtw)(?: #1)?\]\n(\tadr\t.*\.Lrtx\d+\n\tadd\t.*sxt)[bh]")
    _ENTRY = re.compile(r"\t\.2?byte(?=\t\(\.L\d+ - \.Lrtx)")
    _BIT_TEST = re.compile(r"\ttb(n?)z\t(.*), (\.L\w+)")

    def counted(self, block: list[str], slot: int) -> list[str]:
        if any(re.match(r"\tstl?x", line) for line in block):  # a store before it could make it fail for ever
            return block
        counter = f"{COUNTERS}+{8 * slot}"
        add = (
            "mov x17,1; .inst 0xf831021f" if self.is_atomic else "ldr x17,[x16]; add x17,x17,1; str x17,[x16]"
        )  # stadd
        return [
            f"\tstp x16,x17,[sp,-16]!; adrp x16,{counter}; add x16,x16,:lo12:{counter}; {add}; ldp x16,x17,[sp],16",
            *block,
        ]

    def widened(self, assembly: str) -> str:
        """Jump tables of bytes and tests of one bit do not reach far enough."""
        assembly = self._ENTRY.sub("\t.word", self._DISPATCH.sub(r"\tldr\t\1 #2]\n\2w", assembly))
        return self._BIT_TEST.sub(lambda m: f"\ttb{'' if m[1] else 'n'}z\t{m[2]}, .+8; b {m[3]}", assembly)

    def start(self, length: int) -> str:
        return f"""
            mov x0,-100; adrp x1,{PATH}; add x1,x1,:lo12:{PATH}; mov x2,2; mov x8,56; svc 0
            mov x4,x0; adrp x0,{COUNTERS}; mov x1,{length}; mov x2,3; mov x3,0x11; mov x5,0; mov x8,222; svc 0
            mov x0,x4; mov x8,57; svc 0
            ret"""


MACHINES: dict[str, type[Machine]] = {"x86_64": X86, "aarch64": AArch64}
