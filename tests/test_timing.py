"""The rules that the oracle's cases do not reach: soundness of alias answers, lowering, and area."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KERNELS, report


def states(service, write, body, arguments="", given="", top=""):
    """The states of the last block of a function with this body."""
    text = f"""
        @a = global [1024 x i32] zeroinitializer
        @b = global [1024 x i32] zeroinitializer
        {top}
        define void @f({arguments}) {{
        entry:
          {body}
          ret void
        }}
        define i32 @main() {{
          br i1 false, label %call, label %done
        call:
          call void @f({given or arguments.replace("%", "undef ;").replace(",", chr(10) + ",")}
          )
          br label %done
        done:
          ret i32 0
        }}"""
    (function,) = (f for f in report(service, write(text, "case.ll")).functions if f.name == "f")
    return list(function.blocks.values())[-1].states


def keeps_order(service, write, setup, arguments=""):
    """Whether a load through %q waits for a store through %p."""
    body = f"{setup}\nbr label %access\naccess:\nstore i32 1, ptr %p\n%v = load i32, ptr %q"
    return {3: False, 4: True}[states(service, write, body, arguments)]


def at(p, q, base="@a"):
    return f"\n%p = getelementptr i32, ptr {base}, i32 {p}\n%q = getelementptr i32, ptr {base}, i32 {q}"


@pytest.mark.parametrize(
    ("setup", "arguments", "expected"),
    [
        ("%j = add i32 %i, 1" + at("%i", "%j"), "i32 %i", False),
        (at("%i", "%j"), "i32 %i, i32 %j", True),
        ("%u = shl i32 %i, 1\n%w = shl i32 %j, 1\n%o = or i32 %w, 1" + at("%u", "%o"), "i32 %i, i32 %j", False),
        ("%o = or i32 %i, 1" + at("%i", "%o"), "i32 %i", True),
        ("", "ptr %p, ptr %q", True),
        ("", "ptr noalias %p, ptr %q", False),
        # a[(unsigned char)x] and a[x + 256] are the same element for negative x.
        ("%u = zext i8 %x to i32\n%s = sext i8 %x to i32\n%t = add i32 %s, 256" + at("%u", "%t"), "i8 %x", True),
        # x + 1 may wrap under the extension, and then equals x - 255.
        ("%y = add i8 %x, 1\n%u = zext i8 %y to i32\n%s = zext i8 %x to i32\n%t = add i32 %s, -255" + at("%u", "%t"),
         "i8 %x", True),
        ("%y = add nuw i8 %x, 1\n%u = zext i8 %y to i32\n%s = zext i8 %x to i32" + at("%u", "%s"), "i8 %x", False),
        ("%j = add i32 %i, 1073741824" + at("%i", "%j"), "i32 %i", True),  # the address wraps right round
        ("%m = alloca i32\nstore ptr %m, ptr @b\n%p = getelementptr i8, ptr %m\n%q = load ptr, ptr @b", "", True),
        ("%p = alloca i32\n%q = load ptr, ptr @b", "", False),
    ],
)  # fmt: skip
def test_alias_answers(service, write, setup, arguments, expected):
    assert keeps_order(service, write, setup, arguments) == expected


def test_an_index_from_the_previous_trip_does_not_cancel(service, write):
    setup = """br label %loop
        loop:
          %p = phi ptr [@b, %entry], [%next, %loop]
          %i = phi i32 [0, %entry], [%j, %loop]
          %j = add i32 %i, 1
          %q = getelementptr i32, ptr @a, i32 %i
          %next = getelementptr i32, ptr @a, i32 %j
          br i1 %again, label %loop, label %after
        after:"""
    assert keeps_order(service, write, setup, "i1 %again")


STEPS = st.lists(st.tuples(st.sampled_from(["add", "mul", "shl", "or"]), st.integers(0, 255)), max_size=2)
INDEX = st.tuples(STEPS, st.sampled_from(["zext", "sext"]), STEPS)


def index_ir(name, index):
    narrow, extension, wide = index
    lines, last = [], "%x"
    for number, (op, constant) in enumerate([*narrow, (extension, 0), *wide]):
        type_ = "i8" if number <= len(narrow) else "i32"
        rest = " to i32" if op == extension else f", {constant % 8 if op == 'shl' else constant}"
        lines.append(f"%{name}{number} = {op} {type_} {last}{rest}")
        last = f"%{name}{number}"
    return "\n".join(lines) + "\n", last


def index_value(x, index):
    def apply(x, steps):
        for op, c in steps:
            x = {"add": x + c, "mul": x * c, "shl": x << c % 8, "or": x | c}[op]
        return x

    x = apply(x, index[0]) % 256
    return apply(x - 256 if index[1] == "sext" and x > 127 else x, index[2]) % 2**30


@settings(max_examples=400)
@given(first=INDEX, second=INDEX, x=st.integers(0, 255))
def test_addresses_that_can_meet_are_kept_in_order(service, write, first, second, x):
    (p_code, p), (q_code, q) = index_ir("p", first), index_ir("q", second)
    gap = index_value(x, first) - index_value(x, second)  # makes them meet for this x
    assert keeps_order(service, write, f"{p_code}{q_code}%met = add i32 {q}, {gap}{at(p, '%met')}", "i8 %x")


@pytest.mark.parametrize(
    ("intrinsic", "expansion"),
    [
        ("call i32 @llvm.smax.i32(i32 %x, i32 %y)", "icmp sgt i32 %x, %y\n%s = select i1 %r, i32 %x, i32 %y"),
        ("call float @llvm.fmuladd.f32(float %u, float %u, float %u)", "fmul float %u, %u\n%s = fadd float %r, %u"),
        ("uitofp i32 %x to float", "sitofp i32 %x to float"),
    ],
)
def test_an_intrinsic_costs_what_its_expansion_does(service, write, intrinsic, expansion):
    arguments = "i32 %x, i32 %y, float %u"
    assert states(service, write, f"%r = {intrinsic}", arguments) > 1
    assert states(service, write, f"%r = {intrinsic}", arguments) == states(
        service, write, f"%r = {expansion}", arguments
    )


@pytest.mark.parametrize(("alignment", "length", "trips"), [(8, 64, 8), (4, 64, 16), (8, 62, 31), (1, 64, 64)])
def test_memcpy_moves_the_widest_element_that_fits(service, write, alignment, length, trips):
    text = f"""@a = global [64 x i8] zeroinitializer, align 8
        @b = global [64 x i8] zeroinitializer, align 8
        define i32 @main() {{
          call void @llvm.memcpy.p0.p0.i32(ptr align {alignment} @a, ptr align 8 @b, i32 {length}, i1 false)
          ret i32 0
        }}"""
    (loop,) = (loop for function in report(service, write(text, "case.ll")).functions for loop in function.loops)
    assert loop.iterations == trips


def test_a_library_routine_is_not_free(service, write):
    text = "#include <math.h>\nvolatile double x = 2;\nint main(void) { return sqrt(x); }"
    costs = {function.name: function.cycles for function in report(service, write(text), passes=["O3"]).functions}
    assert costs["sqrt"] > 10


def test_area_counts_operators_shared_units_and_memory(service, write):
    def area(expression):
        text = f"volatile int x = 3, y[100];\nint main(void) {{ return {expression}; }}"
        return report(service, write(text), passes=["mem2reg"]).cost.area

    assert area("x + y[0]").memory_bits == 101 * 32
    assert (area("x + x").dsps, area("x * x").dsps, area("x * x * x").dsps, area("x * 8").dsps) == (0, 3, 6, 0)
    assert 1200 < area("x / x").luts < area("x / x / x").luts < 2 * 1200


# What LLVM 19's -O3 is known to reach. A higher count means that a setting has crippled the baseline.
@pytest.mark.parametrize(("name", "cycles"), [("fir", 2543), ("crc32", 13122), ("sobel", 9026), ("heap", 19443)])
def test_o3_is_strong(service, name, cycles):
    assert report(service, *KERNELS[name].source.files, passes=["O3"]).cost.cycles <= cycles * 1.15


@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from("ab"), st.integers(0, 20), st.sampled_from([8, 32, 64]))))
def test_fixed_addresses_are_scheduled_like_the_same_offsets_from_a_variable(service, write, accesses):
    """The scheduler finds the two by different routes."""

    def schedule(index):
        lines = [f"%{name} = getelementptr i8, ptr @{name}, i32 {index}" for name in "ab"]
        lines += [f"%p{n} = getelementptr i8, ptr %{name}, i32 {at}" for n, (_, name, at, _) in enumerate(accesses)]
        lines += ["br label %accesses", "accesses:"]
        for n, (stores, _, _, bits) in enumerate(accesses):
            lines.append(f"store i{bits} 0, ptr %p{n}" if stores else f"%v{n} = load i{bits}, ptr %p{n}")
        return states(service, write, "\n".join(lines), "i32 %i")

    assert schedule("0") == schedule("%i")
