"""The observations of the IR: counts, embeddings and graphs."""

import json
import zipfile
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KERNELS, cli

from hls_gym import InputError
from hls_gym.embeddings.vocabulary import shipped_vocabulary
from hls_service.llvm.features import autophase, instruction_counts
from hls_service.llvm.module import Context
from hls_service.llvm.names import AUTOPHASE_FEATURES, ENTITIES, INSTCOUNT_FEATURES
from hls_service.llvm.toolchain import find_toolchain
from hls_service.llvm.walk import walk

RECORDED = zipfile.ZipFile(Path(__file__).parent / "data" / "compiler-gym-features.zip")
FEATURES = json.loads(RECORDED.read("features.json"))
VECTORS = dict(zip(ENTITIES, shipped_vocabulary().vectors.astype(float), strict=True))


def comparable(names, figures):
    """LLVM 22 changes old IR as it reads it: lifetime markers are declared anew, without their size."""
    changed = {"const64Bit", "numConstOnes", "TotalFuncs", "TotalFuncsCount"} if find_toolchain().version >= 22 else ()
    return {name: figure for name, figure in zip(names, figures, strict=True) if name not in changed}


@pytest.mark.parametrize("name", FEATURES)
def test_counts_equal_compiler_gyms_on_llvm_10_ir(name):
    with Context() as context:
        ir = walk(context.parse(RECORDED.read(name)))
        found = [*autophase(ir), *instruction_counts(ir)]
    names = [*AUTOPHASE_FEATURES, *INSTCOUNT_FEATURES]
    assert comparable(names, found) == comparable(names, [*FEATURES[name][0], *FEATURES[name][1]])


def test_every_kernel_is_recorded_and_the_environment_agrees(make, write):
    assert {name.rpartition("-")[0] for name in FEATURES} >= {Path(uri).name for uri in KERNELS.benchmark_uris()}
    observation, _ = make(observation_space="Autophase").reset(write(RECORDED.read("heap-O0.bc"), "heap.bc"))
    assert comparable(AUTOPHASE_FEATURES, observation) == comparable(AUTOPHASE_FEATURES, FEATURES["heap-O0.bc"][0])


def test_the_forms_of_the_counts_agree(make):
    env = make()
    env.reset()
    counts, named = env.observation["Autophase"], env.observation["AutophaseDict"]
    assert list(named.values()) == counts.tolist()
    assert env.observation["AutophaseNorm"] == pytest.approx(counts / named["TotalInsts"])
    assert env.observation["IrInstructionCount"] == named["TotalInsts"] == env.observation["InstCount"][3:].sum()
    assert env.observation["InstCountNormDict"]["LoadDensity"] == pytest.approx(named["NumLoadInst"] / counts[51])
    counts[:] = 0  # what we hand out is the caller's own
    assert env.observation["Autophase"].any()


def test_observations_together_equal_each_alone(make):
    names = ["Autophase", "ActionHistogram", "Ir2Vec", "InstCountDict", "Ir2VecFunctions", "DataFlowGraph", "Cycles"]
    together, alone = make(observation_space=names), make()
    together.reset()
    alone.reset()
    for action in (38, 25, 30):
        observation = together.step(action)[0]
        alone.step(action)
        assert list(observation) == names and observation in together.observation_space
        np.testing.assert_equal(observation, {name: alone.observation[name] for name in names})


def instruction(opcode, type_, *arguments):
    return VECTORS[opcode] + 0.5 * VECTORS[f"{type_} type"] + 0.2 * sum(arguments)


CONSTANT, VARIABLE, POINTER, LABEL = (VECTORS[f"{k} argument"] for k in ("constant", "variable", "pointer", "label"))
COUNTER = """define i32 @main() {
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, 9
      br i1 %more, label %loop, label %done
    done:
      ret i32 0
    }"""


def test_ir2vec_by_hand_on_a_loop(make, write):
    env = make(benchmark=write(COUNTER, "a.ll"))
    env.reset()
    ends = instruction("Br", "void", LABEL) + instruction("Ret", "void", CONSTANT)
    symbolic = sum(instruction(opcode, "integer", VARIABLE, CONSTANT) for opcode in ("PHI", "Add", "ICmp"))
    symbolic += instruction("Br", "void", VARIABLE, LABEL, LABEL)
    assert env.observation["Ir2VecSymbolic"] == pytest.approx(ends + symbolic, abs=1e-5)
    # phi = p + 0.2 add, and add = a + 0.2 phi
    p, a = instruction("PHI", "integer", CONSTANT), instruction("Add", "integer", CONSTANT)
    phi, add = np.linalg.solve([[1, -0.2], [-0.2, 1]], [p, a])
    compare = instruction("ICmp", "integer", add, CONSTANT)
    flow = phi + add + compare + instruction("Br", "void", compare, LABEL, LABEL)
    assert env.observation["Ir2Vec"] == pytest.approx(ends + flow, abs=1e-5)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), st.integers(2, 70))
def test_loads_follow_the_stores_that_reach_them(make, tmp_path_factory, choose, size):
    """Against a plain search of a random graph whose blocks load and store three globals."""
    accesses = [[(choose.random() < 0.6, choose.randrange(3)) for _ in range(choose.randrange(5))] for _ in range(size)]
    targets = [(choose.randrange(size), choose.randrange(size)) for _ in range(size)]
    lines = [*(f"@g{n} = global i32 0" for n in range(3)), "define i32 @main() { ret i32 0 }"]
    lines += ["define void @f() {", "br label %b0"]
    points = nx.DiGraph()
    for block, (own, (left, right)) in enumerate(zip(accesses, targets, strict=True)):
        lines += [f"b{block}:", *(f"store i32 1, ptr @g{g}" if stores else f"load i32, ptr @g{g}" for stores, g in own)]
        lines.append(f"br i1 true, label %b{left}, label %b{right}")
        nx.add_path(points, [(block, at) for at in range(len(own) + 1)])
        points.add_edges_from(((block, len(own)), (target, 0)) for target in (left, right))
    path = tmp_path_factory.mktemp("flow") / "a.ll"
    path.write_text("\n".join([*lines, "}"]))

    def stores_reaching(point, variable):
        stores = {(b, at) for b, own in enumerate(accesses) for at, kind in enumerate(own) if kind == (True, variable)}
        cut = nx.restricted_view(points, [], list(points.in_edges(stores)))
        return len(stores & nx.ancestors(cut, point))

    store = instruction("Store", "void", CONSTANT, POINTER)
    expected = instruction("Br", "void", LABEL) + size * instruction("Br", "void", CONSTANT, LABEL, LABEL)
    for block, own in enumerate(accesses):
        for at, (stores, variable) in enumerate(own):
            count = 0 if stores else stores_reaching((block, at), variable)
            expected += store if stores else instruction("Load", "integer", min(count, 4) * store if count else POINTER)
    env = make(benchmark=path)
    env.reset()
    assert env.observation["Ir2VecFunctions"]["f"] == pytest.approx(expected, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("loop", ["", "for (int i = 0; i < 3; i++)"])
def test_ir2vec_stays_bounded_on_branchy_code(make, write, loop):
    branches = "".join(f"if (c[{n % 64}]) x += x;" for n in range(500))
    text = f"int c[64] = {{1}}; int main(void) {{ unsigned x = 1; {loop} {{ {branches} }} return x & 1; }}"
    env = make(benchmark=write(text))
    env.reset()
    assert 1 < np.linalg.norm(env.observation["Ir2Vec"]) / np.linalg.norm(env.observation["Ir2VecSymbolic"]) < 3


@pytest.mark.parametrize("name", ["Ir2Vec", "Ir2VecSymbolic"])
def test_a_program_is_the_sum_of_its_functions(make, name):
    env = make()
    env.reset()
    functions = env.observation[f"{name}Functions"]
    assert functions.keys() == {"main", "fir_step", "saturate"}
    assert sum(functions.values()) == pytest.approx(env.observation[name], abs=1e-3)


def test_a_vocabulary_can_be_trained_and_used(make, tmp_path):
    done = cli("vocabulary", "kernels-v0/fir", "kernels-v0/heap", "--width", 16, "-o", tmp_path / "small.npz")
    assert done.returncode == 0 and float(done.stdout.splitlines()[1].partition("%")[0]) > 90
    env = make(observation_space="Ir2Vec", vocabulary=tmp_path / "small.npz")
    assert env.reset()[0].shape == env.observation_space.shape == (16,)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"format": 2}, "Upgrade"),
        ({"format": 1, "entities": ["Add"], "vectors": [[1.0]]}, "not a vocabulary"),
        ({"format": np.array(print, object)}, "not a vocabulary"),  # a pickle
    ],
)
def test_a_bad_vocabulary_is_refused(make, tmp_path, arrays, message):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InputError, match=message):
        make(vocabulary=tmp_path / "bad.npz")


def test_the_graphs_of_a_loop(make, write):
    env = make(benchmark=write(COUNTER, "a.ll"))
    env.reset()
    control, data = env.observation["ControlFlowGraph"], env.observation["DataFlowGraph"]
    assert sorted(control.edges) == [(0, 1), (1, 1), (1, 2)]
    assert control.nodes[1]["opcodes"] == ["phi", "add", "icmp", "br"]
    edges = [(data.nodes[a]["opcode"], data.nodes[b]["opcode"], at) for a, b, at in data.edges(data="position")]
    assert sorted(edges) == [("add", "icmp", 0), ("add", "phi", 1), ("icmp", "br", 0), ("phi", "add", 0)]


def test_graphs_counts_and_schedule_describe_the_same_program(make):
    env = make(benchmark="kernels-v0/sobel")
    env.reset()
    env.multistep([38, 31])
    control, schedule = env.observation["ControlFlowGraph"], env.observation["Schedule"]
    opcodes = Counter(opcode for _, opcode in env.observation["DataFlowGraph"].nodes(data="opcode"))
    features = env.observation["AutophaseDict"]
    assert (len(control), opcodes["load"]) == (features["TotalBlocks"], features["NumLoadInst"])
    assert {(node["function"], node["block"]) for node in control.nodes.values()} == {
        (function, block) for function, blocks in schedule.items() for block in blocks
    }
    in_states = sum(block["states"] * block["count"] for blocks in schedule.values() for block in blocks.values())
    assert 0.9 * env.observation["Cycles"] < in_states <= env.observation["Cycles"]
