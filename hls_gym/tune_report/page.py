"""The page's sections, in their order."""

from collections.abc import Sequence
from html import escape

from hls_gym.pages import page, table
from hls_gym.search.results import verdict
from hls_gym.search.tuner import Profiles, TuneResult
from hls_gym.tune_report import plots, schedules
from hls_gym.tune_report.listing import Listing
from hls_gym.tune_report.sources import Sources
from hls_gym.tune_report.style import STYLE
from hls_service.hls.profile_results import Profile
from hls_service.hls.results import AREA_MODEL_VERSION, TIMING_MODEL_VERSION, in_brief
from hls_service.llvm.toolchain import find_toolchain

_NAMES = ("unoptimised", "-O3", "tuned")
_AREAS = {"logic": "logic area", "luts": "LUTs", "registers": "registers", "dsps": "DSPs", "memory_bits": "memory bits"}
_HOT_SHARE = 0.03


def make_page(result: TuneResult, name: str) -> str:
    """For the lines and schedules, the result must come from `tune(..., profile=True)`."""
    where = _where_the_cycles_go(result, result.profiles) if result.profiles else []
    return page(f"{name}: hls-gym tune", STYLE, [_summary(result, name), *where, _search(result), _footer(result)])


def _summary(result: TuneResult, name: str) -> str:
    costs = result.unoptimised, result.o3, result.tuned
    totals = "".join(
        f'<div class="{kind}">{title}<b>{cost.cycles:,} cycles</b>'
        f'<i style="width:{cost.cycles / max(it.cycles for it in costs):.1%}"></i></div>'
        for kind, title, cost in zip(("logic", "o3", "tuned"), _NAMES, costs, strict=True)
    )
    areas = [[title, *(f"{cost.area.as_dict()[key]:,}" for cost in costs)] for key, title in _AREAS.items()]
    notes = filter(None, [result.program.caveat, *(f"Warning: {warning}" for warning in result.warnings)])
    passes = " ".join(f"<code>{escape(action)}</code>" for action in result.passes)
    return (
        f'<small>hls-gym tune</small><h1>{escape(name)}</h1><p class="verdict">{verdict(result)}</p>'
        + "".join(f'<p class="note">{escape(note)}</p>' for note in notes)
        + f'<div class="pair"><div class="totals">{totals}</div>{table(["", *_NAMES], areas)}</div>'
        + f'<p class="passes"><b>Passes</b> {passes or "none"}</p>'
        + (_calls(result.program.kernel.name, result.call_cycles) if result.program.kernel else "")
    )


def _calls(top: str, cycles: Sequence[int]) -> str:
    return (
        f"<p><b>Calls</b> Checked on the testbench's {len(cycles):,} call{'s' * (len(cycles) > 1)} of "
        f"<code>{escape(top)}</code>, which the cycles here add up. Once tuned, a call takes {in_brief(cycles)}.</p>"
    )


def _where_the_cycles_go(result: TuneResult, profiles: Profiles) -> list[str]:
    sources = Sources(result.program, profiles)
    return [
        Listing(profiles, sources).html(),
        "<h2>The hottest blocks</h2><p>A block is a chain of states, one a cycle. Its first chart shows when each "
        "port and unit starts an operation (solid) and has one under way (pale), with their number on the right. Its "
        "second shows how long each operation takes, with its line. Casts and other wiring are left out.</p>",
        schedules.LEGEND,
        f'<div class="tuned">{_blocks(profiles.tuned, sources)}</div>',
        f'<details class="o3"><summary>The hottest blocks of -O3</summary>{_blocks(profiles.o3, sources)}</details>',
    ]


def _blocks(profile: Profile, sources: Sources) -> str:
    first, *others = profile.hottest
    hot = [first, *(block for block in others if block.cycles >= _HOT_SHARE * profile.cycles)]
    return "".join(schedules.schedule(block, profile.cycles, sources, block is first) for block in hot)


def _search(result: TuneResult) -> str:
    gain = "The fewest cycles so far, within the area bound."
    rows = [
        [
            f"{cost.cycles:,}{' (tuned)' * (passes == result.passes)}",
            f"{cost.area.logic:,}",
            f"{cost.area.logic / result.o3.area.logic:.2f}x",
            " ".join(passes) or "(none)",
        ]
        for cost, passes in result.front
    ]
    return (
        '<h2>The search</h2><div class="pair"><div><h3>Progress</h3>'
        f"<p>{gain if result.tuned.cycles < result.o3.cycles else 'Nothing within the bound was faster than -O3.'}</p>"
        f"{plots.progress(result)}</div><div><h3>Cycles against area</h3>"
        f"<p>The fewest cycles that were found at each area.</p>{plots.front(result)}</div></div>"
        f"<details><summary>The front's circuits, with their passes</summary>"
        f"{table(['cycles', 'logic area', 'of -O3', 'passes'], rows, 'designs')}</details>"
    )


def _footer(result: TuneResult) -> str:
    return (
        f"<footer>Clock: {result.program.clock_ns:g} ns. LLVM {find_toolchain().version}, timing model "
        f"{TIMING_MODEL_VERSION}, area model {AREA_MODEL_VERSION}. Area is an estimate.</footer>"
    )
