"""Yosys and nextpnr take our circuits, and the area estimate agrees with them."""

import tempfile
from statistics import median

import pytest
from support import cli, cli_json

from hls_gym.benchmarks import find_benchmark
from hls_gym.circuits import make_design
from hls_service.errors import ToolError
from hls_service.hls.program import Program
from hls_service.hls.results import Area
from hls_service.hls.verilog import nextpnr, yosys
from hls_service.hls.verilog.results import Design
from hls_service.hls.verilog.synthesis import synthesize

# Its arguments have more bits than any ECP5 has pins.
WIDE = """
unsigned char kernel(long a, long b, long c, long d, long e, long f, long g) {
  unsigned char sum = a ^ b ^ c ^ d;
  for (unsigned char i = 1; i < (unsigned char)e; i++) sum += (unsigned char)(f + sum) % i;
  return sum + g;
}
int main(void) { return kernel(1, 2, 3, 4, 5, 6, 7) == 0; }
"""


def by_hand(body):
    ports = "input wire clk, input wire [2879:0] a, output reg [5759:0] y"
    return Design("top", {"top.v": f"module top({ports});\n{body}\nendmodule\n"}, 1, (), Area(0, 0, 0, 0))


@pytest.fixture
def design_of(service):
    return lambda name, *passes: make_design(service, Program(find_benchmark(name).source, None, service), passes)


@pytest.fixture
def estimate(design_of, write):
    def estimate(body):
        text = f"volatile unsigned x = 3, y = 5;\nint main(void) {{ {body} }}"
        return design_of(write(text), "mem2reg").estimate

    return estimate


def test_a_kernel_with_a_unit_and_more_ports_than_pins_is_routed(write):
    arguments = ("synthesize", write(WIDE), "--top", "kernel", "--passes", "Oz")
    result = cli_json(*arguments)
    assert 30 < result["mhz"] < 600
    assert result["microseconds"] == pytest.approx(result["cycles"] / result["mhz"], rel=0.01)
    assert result["critical_path"] and result["why_no_timing"] is None
    assert result["estimate"]["logic"] == pytest.approx(result["area"]["logic"], rel=0.25)
    text = cli(*arguments, "--no-route").stdout
    assert f"{result['area']['luts']:,}" in text and "MHz" not in text


def test_routing_is_repeatable_and_leaves_nothing_behind(design_of, write, tmp_path, monkeypatch):
    design = design_of(write("int main(void) { volatile char x = 3; return x + x != 6; }"), "O3")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    mapped = yosys.map_design(design)
    assert nextpnr.place_and_route(mapped, 1) == nextpnr.place_and_route(mapped, 1)
    assert not list(scratch.iterdir())


def test_a_latch_is_an_error():
    with pytest.raises(ToolError, match=r"inferred a latch for top\.y"):
        synthesize(by_hand("always @* if (a[0]) y[0] = a[1];"))


def test_a_design_that_is_too_large_still_gets_its_area():
    products = "for (i = 0; i < 160; i = i + 1) always @* y[36*i+:36] = a[18*i+:18] * a[17:0];"
    result = synthesize(by_hand(f"genvar i;\n{products}"))
    assert (result.area.dsps, result.timing) == (160, None)
    assert "needs 160 DSPs, and the largest ECP5 has 156" in result.why_no_timing


def test_missing_tools_are_named(monkeypatch):
    monkeypatch.setattr(nextpnr, "find_native_or_yowasp", lambda _: None)
    result = synthesize(by_hand("always @(posedge clk) y[0] <= a[0];"))
    assert result.area.registers == 1 and "pip install '.[fpga]'" in result.why_no_timing
    monkeypatch.setattr(yosys, "find_native_or_yowasp", lambda _: None)
    with pytest.raises(ToolError, match="apt-get install yosys"):
        yosys.find_yosys.__wrapped__()


def test_unseen_kernels_have_no_latch_and_are_estimated_well(design_of):
    errors = []
    for name in ("histogram", "viterbi", "xtea"):
        design = design_of(f"kernels-v0/{name}", "Oz")
        area = synthesize(design, route=False).area
        assert design.estimate.dsps == area.dsps and design.estimate.memory_bits <= area.memory_bits
        errors += [abs(ours / true - 1) for ours, true in zip(design.estimate[:2], area[:2], strict=True)]
    assert median(errors) < 0.15 and max(errors) < 0.3


def test_bits_that_are_constant_or_unneeded_cost_nothing(estimate):
    whole = estimate("return x * y;")
    assert whole.dsps == 3
    assert estimate("return (x & 255) * (y & 255);").dsps == estimate("return x * y & 255;").dsps == 1
    assert estimate("x * y; return 0;").dsps == 0


def test_equal_operations_on_the_same_wires_count_once(estimate):
    assert estimate("x = x * 1234567; x = x * 1234567; return 0;").dsps == estimate("return x * 1234567;").dsps


def test_a_divider_of_an_unlisted_width_lies_between_its_neighbours(estimate):
    luts = [estimate(f"unsigned _BitInt({bits}) a = x, b = y; return a / b;").luts for bits in (16, 24, 32)]
    assert luts == sorted(set(luts))
