"""Drops from a list of actions all that its result does not need."""

from collections.abc import Callable, Iterator

from hls_gym.search.evolution import Actions, Candidate


def shorten(actions: Actions, no_worse: Callable[[list[Candidate]], list[bool]]) -> Iterator[Actions]:
    """Yields ever shorter lists, until no single action can go. `no_worse` tries a batch side by side."""

    def without(positions: set[int]) -> Candidate:
        return Candidate(tuple(action for at, action in enumerate(actions) if at not in positions), min(positions))

    while True:
        verdicts = no_worse([without({at}) for at in range(len(actions))])
        spare = [at for at, verdict in enumerate(verdicts) if verdict]
        if not spare:
            return
        # Two actions may each be spare only while the other stays, so groups are halved until they can go.
        dropped, groups = {spare[0]}, [spare[1:]] if spare[1:] else []
        yield without(dropped).actions
        while groups:
            group = groups.pop()
            if no_worse([without(dropped.union(group))])[0]:
                dropped.update(group)
                yield without(dropped).actions
            elif len(group) > 1:
                groups += [group[: len(group) // 2], group[len(group) // 2 :]]
        actions = without(dropped).actions
