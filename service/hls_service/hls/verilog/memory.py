"""The circuit's own memory as a module: two ports, each of which gives a load's result after two cycles."""

from hls_service.hls.verilog.memory_map import MemoryMap
from hls_service.hls.verilog.text import Signal, bits_for, instance, module_text

PORTS = ("port0", "port1")


def row_bits(memory: MemoryMap) -> int:
    return bits_for(memory.rows)


def lane_bits(memory: MemoryMap) -> int:
    return memory.banks.bit_length() - 1


def memory_files(name: str, memory: MemoryMap) -> dict[str, str]:
    """The module, and what each bank holds at the start."""
    rows, lanes, width = row_bits(memory), lane_bits(memory), 8 * memory.grain
    ports, wires, parts = ["input wire clk"], [], []
    spread: dict[str, list[Signal]] = {}
    for port in PORTS:
        address, write = Signal(f"{port}_address", rows + lanes), Signal(f"{port}_write", memory.banks)
        data, result, read = (Signal(f"{port}_{it}", 8 * memory.width) for it in ("data", "result", "read"))
        ports += [*(it.declared("input wire") for it in (address, write, data)), result.declared("output reg")]
        wires += [f"{read.declared('wire')};", f"always @(posedge clk) {result} <= {read};"]
        spread[port] = [address, write, data, read]
        if lanes:
            widths = {"bank_rows": rows, "bank_writes": 1, "bank_data": width, "bank_results": width}
            banked = {key: Signal(f"{port}_{key}", each * memory.banks) for key, each in widths.items()}
            given = {"clk": "clk", "row": address.bits(lanes, rows), "lane": address.bits(0, lanes), "write": write}
            shape = {"WIDTH": width, "LANE_BITS": lanes, "ROW_BITS": rows, "ALIGNED": int(memory.is_aligned)}
            lines = instance("hls_lanes", f"{port}_lanes", {**given, "data": data, "gathered": read, **banked}, shape)
            parts.append([*(f"{it.declared('wire')};" for it in banked.values()), *lines])
            spread[port] = list(banked.values())
    files, depth = {}, max(memory.rows, 2)
    image = memory.image()[: memory.rows * memory.width].ljust(depth * memory.width, b"\0")
    for bank in range(memory.banks):
        starts = range(bank * memory.grain, len(image), memory.width)
        files[file := f"{name}{bank}.hex"] = "".join(f"{image[at : at + memory.grain][::-1].hex()}\n" for at in starts)
        joints = {
            f"{key}{number}": signal.bits(bank * (each := signal.width // memory.banks), each)
            for number, port in enumerate(PORTS)
            for key, signal in zip(("row", "write", "data", "result"), spread[port], strict=True)
        }
        shape = {"WIDTH": width, "ROWS": depth, "ROW_BITS": rows}
        parts.append(instance("hls_bank", f"bank{bank}", {"clk": "clk", **joints}, {**shape, "CONTENTS": f'"{file}"'}))
    about = [
        f"All variables: {memory.rows:,} rows of {memory.width} bytes. An address counts {memory.grain} at a time."
    ]
    return {f"{name}.v": module_text(name, about, ports, [wires, *parts]), **files}
