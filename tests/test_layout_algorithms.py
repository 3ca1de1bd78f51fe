"""The three algorithms of code layout, on graphs that are worked out by hand and on random ones."""

from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from hls_gym.layout.algorithms import chain, order, split
from hls_gym.layout.blocks import Block
from hls_gym.layout.plan import CLUSTERS, SYMBOLS, lay_out, layout_files
from hls_gym.layout.profile import Function, Profile
from hls_gym.layout.settings import Algorithms


def function_of(length, edges, name="f"):
    leaving, entering = Counter(), Counter()
    for (source, target), count in edges.items():
        leaving[source] += count
        entering[target] += count
    blocks = [Block(at, 8 * at, 8, True) for at in range(length)]
    return Function([name], blocks, leaving | entering | Counter({0: 1}), Counter(edges))


@st.composite
def graphs(draw):
    length = draw(st.integers(1, 12))
    nodes = st.integers(0, length - 1)
    return length, draw(st.dictionaries(st.tuples(nodes, nodes), st.integers(1, 1000), max_size=30))


def test_the_hot_path_falls_through_and_the_rest_is_set_aside():
    # 0 tests for an error, 1, that never comes. 2 picks between the rare 3 and the usual 4, which meet in 5.
    function = function_of(6, {(0, 2): 100, (2, 3): 5, (2, 4): 95, (3, 5): 5, (4, 5): 95})
    assert chain(function) == [0, 2, 4, 5, 3, 1]
    assert split(function, chain(function)) == [[0, 2, 4, 5], [3]]
    assert split(function, range(6)) == [[0, 2], [3], [4, 5]]


def test_the_entrys_chain_is_first_and_the_others_follow_by_their_counts():
    assert chain(function_of(4, {(0, 1): 3, (0, 2): 2, (0, 3): 1, (3, 3): 500})) == [0, 1, 3, 2]


def test_the_edges_between_two_groups_add_up():
    # After 0 and 1 have merged, 2 draws them with 6 + 5, which beats the 8 of node 3 for the place beside 1.
    assert order([1] * 4, {(0, 1): 100, (1, 2): 6, (0, 2): 5, (1, 3): 8}) in ([[0, 1, 2, 3]], [[3, 0, 1, 2]])


def test_a_group_is_turned_to_bring_caller_and_callee_together():
    (row,) = order([1] * 4, {(0, 1): 100, (2, 3): 90, (0, 3): 10})
    assert row in ([1, 0, 3, 2], [2, 3, 0, 1])


@given(graphs())
def test_chaining_keeps_every_block_and_follows_the_heaviest_edge(graph):
    blocks = chain(function_of(*graph))
    assert blocks[0] == 0 and sorted(blocks) == list(range(graph[0]))
    usable = {(source, target): count for (source, target), count in graph[1].items() if target not in (0, source)}
    assert max((usable.get(pair, 0) for pair in pairwise(blocks)), default=0) == max(usable.values(), default=0)


@given(graphs(), st.data())
def test_ordering_gives_a_row_for_each_connected_part(graph, data):
    import networkx

    length, edges = graph
    rows = order(data.draw(st.lists(st.integers(0, 500), min_size=length, max_size=length)), edges)
    network = networkx.empty_graph(length)
    network.add_edges_from(edges)
    assert sorted(map(sorted, rows)) == sorted(map(sorted, networkx.connected_components(network)))


@given(st.lists(graphs(), min_size=1, max_size=3), st.builds(Algorithms, st.booleans(), st.booleans(), st.booleans()))
def test_the_files_name_each_block_that_ran_once_and_start_with_the_entry(some, algorithms):
    functions = [function_of(*graph, name=f"f{at}") for at, graph in enumerate(some)]
    calls = Counter({((caller, 0), (callee, 0)): 7 for caller, callee in pairwise(functions)})
    files = layout_files(lay_out(Profile(functions, calls), algorithms), algorithms)
    listed = files[CLUSTERS].decode().split("\nf ")[1:]
    assert len(listed) == len(functions) * (algorithms.chain or algorithms.split)
    symbols = []
    for name, *clusters in map(str.splitlines, listed):
        function, blocks = functions[int(name[1:])], [int(word) for line in clusters for word in line.split()[1:]]
        assert blocks[0] == 0
        assert sorted(blocks) == sorted(function.counts if algorithms.split else range(len(function.blocks)))
        symbols += [name, *(f"{name}.__part.{number}" for number in range(1, len(clusters)))]
    if algorithms.split:
        assert sorted(files[SYMBOLS].decode().split()) == sorted(symbols)
