"""The tuner's search in the `hardware` action space, which goes where the cycles are."""

import re
from collections.abc import Sequence

from hls_gym.search.evolution import Actions, Evolution
from hls_gym.search.phrases import PHRASES
from hls_service.hls.hardware_actions import CLEAN, FINISH, LAST, OTHER_PASSES, PREPARATIONS
from hls_service.hls.hot_spots import MIN_SHARE, HotSpots
from hls_service.llvm.own_actions import MAX_GROWTH

MAX_LENGTH = 160
_MAX_LOOPS, _MAX_FUNCTIONS = 32, 12
_FACTORS = {
    **{"near2": 3, "near4": 4, "near6": 2, "near8": 4, "near12": 2, "near16": 2, "near32": 1, "near64": 1},
    **{"near128": 0.5, "1": 1},
    **dict.fromkeys(("4", "8", "16"), 1.5),  # if the trips are not constant, any other factor costs a division
}
_SIZES = ("2", "4", "8", "16", "32", "64", "200")
_NUMBERED = re.compile(r"([a-z-]+)<([^;]*;)?(\d+|near\d+|full)>")
_ENDINGS = {action.partition("<")[0] for action in LAST}

_PHRASES: dict[Actions, float] = {
    **{phrase: weight / 2 for phrase, weight in PHRASES.items()},
    **{(name,): 1 for name in OTHER_PASSES},
    **dict.fromkeys((CLEAN, FINISH, ("balance",), ("divide-by-multiplying",), ("unroll<*;1>", "O3")), 2),
    **{(f"if-convert<*;{size}>",): 1 for size in (4, 12, 32, 200)},
    **{(f"unroll-small<{size}>", "sroa", *CLEAN): 1 for size in (100, 400, 1500, 5000)},
    ("inline-call<*;*>", "globalopt", "sroa"): 2,
    ("globals-to-registers<16>", "sroa", "instcombine"): 2,
    ("expand-copies<16>", "sroa"): 1,
    ("index-pointers", *CLEAN): 2,
    ("check-addresses<hot>", *CLEAN): 2,
    ("widen-accesses<8>", *CLEAN): 1,
}


def recipes() -> list[Actions]:
    """Lists that an engineer would try first, from the mildest on."""
    middles: list[Actions] = [
        ("unroll<hot;near4>",),
        ("unroll<hot;near8>",),
        ("jam<hot;near4>", *CLEAN, "unroll<hot;near2>"),
        ("if-convert<hot;24>", "unroll<hot;near4>"),
        ("unroll<hot1;near16>",),
        ("unroll-small<300>", "sroa", *CLEAN, "if-convert<*;8>", "unroll<hot;near2>"),
        ("unroll<hot;near16>", "sroa", *CLEAN, "unroll<hot.outer;near2>"),
    ]
    usual = [(*start, *middle, *CLEAN, *FINISH) for middle in middles for start in PREPARATIONS]
    plain, inlined = PREPARATIONS[1:]
    for_memory = [
        (*plain, "index-pointers", *CLEAN, "unroll<hot;near8>"),
        (*plain, "index-pointers", *CLEAN, "unroll<hot;near32>"),
        (*plain, "check-addresses<hot>"),
        (*plain, "if-convert<hot;24>", "unroll<hot;4>", *CLEAN, "check-addresses<hot>"),
    ]
    # Once small loops are gone, small arrays have only fixed places, and then more ifs are small.
    flat = (*inlined, "unroll-small<300>", *CLEAN, "globals-to-registers<64>", "if-convert<*;24>", *CLEAN)
    flatter = (*flat, "unroll<*;1>", "O3", "unroll-small<1500>", *CLEAN, "O3", "globals-to-registers<300>", "O3")
    flattened = [flat, (*flat, "index-pointers", "unroll<hot;near8>"), flatter, (*flatter, "if-convert<*;200>")]
    return [*((*it, *CLEAN, *LAST) for it in (*for_memory, *flattened)), *usual]


class HardwareEvolution(Evolution):
    """Besides the blind mutations, it tries factors on the hot loops and inlines the hot calls."""

    def __init__(self, spots: HotSpots, starts: Sequence[Actions], seed: int) -> None:
        super().__init__(_PHRASES, starts, seed, max(MAX_LENGTH, *map(len, starts)))
        self._loops, self._functions = spots.loops[:_MAX_LOOPS], spots.functions[:_MAX_FUNCTIONS]

    def _mutated(self, actions: Actions) -> Actions:
        """Mostly it changes a list before its ending, or else the ending."""
        choose, end = self._random, len(actions)
        while end and actions[end - 1].partition("<")[0] in _ENDINGS:
            end -= 1
        if choose.random() < 0.12:
            return (*actions[:end], *(action for action in LAST if choose.random() < 0.85))
        end = len(actions) if choose.random() < 0.15 else end
        odds = (4 * bool(self._loops), 2, bool(self._functions), 5)
        mutate = choose.choices((self._at_a_loop, self._renumbered, self._inlined, super()._mutated), odds)[0]
        return (*mutate(actions[:end]), *actions[end:])

    def _factor(self) -> str:
        return self._random.choices(list(_FACTORS), list(_FACTORS.values()))[0]

    def _at_a_loop(self, actions: Actions) -> Actions:
        choose = self._random
        # Once the hottest loop is fast the others matter, so they get more than their share.
        rank = choose.choices(range(len(self._loops)), [max(loop.share, 1e-4) ** 0.6 for loop in self._loops])[0]
        loop = f"hot{rank + 1}" + ".outer" * (choose.random() < 0.15)
        name = choose.choices(("unroll", "jam", "if-convert", "check-addresses"), (6, 1, 2, 1))[0]
        if name == "check-addresses":
            return (*actions, f"{name}<{loop}>", *CLEAN)
        number = choose.choice(_SIZES) if name == "if-convert" else self._factor()
        start = f"{name}<{loop};"
        action = f"{start}{number}>"
        if (earlier := [at for at, it in enumerate(actions) if it.startswith(start)]) and choose.random() < 0.8:
            return (*actions[: earlier[-1]], action, *actions[earlier[-1] + 1 :])
        alike = [at for at, it in enumerate(actions) if it.startswith(("unroll<hot", "jam<", "if-convert<"))]
        if not alike or choose.random() < 0.15:
            return (*actions, action, *CLEAN)
        at = choose.choice(alike) + (name == "unroll")
        return (*actions[:at], action, *actions[at:])

    def _renumbered(self, actions: Actions) -> Actions:
        numbered = [
            (at, found) for at, it in enumerate(actions) if (found := _NUMBERED.fullmatch(it)) and it != "unroll<*;1>"
        ]
        if not numbered:
            return super()._mutated(actions)
        at, found = self._random.choice(numbered)
        name, target, number = found.groups("")
        if target == "hot;":  # each loop gets an action of its own, which can then change alone
            ranks = [rank for rank, loop in enumerate(self._loops, 1) if loop.is_innermost and loop.share >= MIN_SHARE]
            actions = (*actions[:at], *(f"{name}<hot{rank};{number}>" for rank in ranks), *actions[at + 1 :])
            return self._renumbered(actions)
        if number.isdecimal() and name not in ("unroll", "jam"):
            number = str(min(max(round(int(number) * self._random.choice((0.35, 0.6, 1.6, 3))), 1), MAX_GROWTH))
        else:
            number = self._factor()
        return (*actions[:at], f"{name}<{target}{number}>", *actions[at + 1 :])

    def _inlined(self, actions: Actions) -> Actions:
        rank = 1 + int(len(self._functions) * self._random.random() ** 2)
        at = self._random.choice([0, *(at for at, it in enumerate(actions) if it == "O3"), len(actions)])
        return (*actions[:at], f"inline-call<hot{rank};*>", *actions[at:], *CLEAN * (at == len(actions)))
