"""The numbers that the model reads, for a loop and a factor."""

from hls_gym.unroll.estimate import Estimate, logic_of_copy, mean_trips, seam_gain
from hls_service.hls.loop_facts.results import LoopFacts

Features = dict[str, float]


def loop_features(loop: LoopFacts) -> Features:
    """None depends on the rest of the program, so what is learnt on small programs holds for large ones."""
    copy, ends = logic_of_copy(loop), end_states(loop)
    return {
        **loop.counting._asdict(),
        **loop.contents._asdict(),
        **loop.dependences._asdict(),
        **{f"{name}_states": value for name, value in loop.states._asdict().items()},
        **{name: value / ends for name, value in loop.pace._asdict().items()},
        **{f"known_{name}": value / ends for name, value in loop.known_pace._asdict().items()},
        **{f"{name}_logic": value / copy for name, value in loop.logic._asdict().items()},
        "gain": seam_gain(loop, loop.pace) / ends,
        "known_gain": seam_gain(loop, loop.known_pace) / ends,
        "logic_of_copy": copy,
        "trips": mean_trips(loop),
        "depth": loop.depth,
        "address_bits": loop.address_bits,
    }


def factor_features(loop: LoopFacts, guess: Estimate) -> Features:
    cycles, logic = scales(loop, guess)
    return {
        "copies": guess.copies,
        "is_complete": guess.is_complete,
        "left_over": round(mean_trips(loop)) % guess.copies / guess.copies,
        "seams": guess.seams,
        "saved": guess.saved / cycles,
        "grown": guess.grown / logic,
    }


def end_states(loop: LoopFacts) -> int:
    """The most that a seam can save, more or less."""
    return max(min(loop.states.header, loop.states.latch), 1)


def scales(loop: LoopFacts, guess: Estimate) -> tuple[float, float]:
    """The units in which the model corrects the saved cycles and the growth. In these, all loops are alike."""
    return (guess.seams + 1) * end_states(loop), guess.at_stake
