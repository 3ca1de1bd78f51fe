"""Labels seeded faults, fits the ranking model, and prints how well it ranks for exercises that it has not seen."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from hls_gym.extras import require
from hls_gym.files import write_files
from hls_gym.progress import say, tracked
from hls_gym.repair.ranking import SHIPPED, model_bytes
from hls_gym.repair.training.corpus import exercises
from hls_gym.repair.training.labels import Example, label_faults
from hls_gym.unroll.trees import Array, Trees
from hls_service.errors import HlsGymError
from hls_service.service import Service

_HELD_BACK = 4  # one exercise in so many
_WRONG, _RIGHT = 150, 6  # how many candidates of each fault are fitted to
_TREES = 120


@click.command()
@click.option("-o", "--output", type=Path, default=SHIPPED, help="The model's file.  [default: the shipped one]")
@click.option("--faults", default=16, type=click.IntRange(1), show_default=True, help="Of each sort, in each exercise.")
def main(output: Path, faults: int) -> None:
    """Rebuild the model that ranks candidate fixes."""
    try:
        require("unroll", "rebuilding the model", "sklearn")
        known = list(exercises("known"))
        with Service() as service:
            examples = [
                it for exercise in tracked("labelling", known) for it in label_faults(service, exercise, faults)
            ]
        held_back = {exercise.name for exercise in known[::_HELD_BACK]}
        _validate(*([it for it in examples if (it.exercise in held_back) == is_new] for is_new in (False, True)))
        write_files({output: model_bytes(fit_model(examples))})
        say(f"Wrote {output}, from {len(examples):,} faults")
    except HlsGymError as error:
        raise click.ClickException(str(error)) from None


def fit_model(examples: Sequence[Example], trees: int = _TREES) -> Trees:
    from sklearn.ensemble import GradientBoostingClassifier

    from hls_gym.unroll.training.fitting import as_arrays

    chance, rows, labels, weights = np.random.default_rng(0), [], [], []
    for example in examples:
        right, wrong = (chance.permutation(np.flatnonzero(example.mends == it)) for it in (True, False))
        right, wrong = right[:_RIGHT], wrong[:_WRONG]
        rows += [example.rows[right], example.rows[wrong]]
        labels += [True] * len(right) + [False] * len(wrong)
        weights += [5 / len(right)] * len(right) + [1.0] * len(
            wrong
        )  # each fault counts alike, however many fixes it has
    boosted = GradientBoostingClassifier(
        n_estimators=trees, max_depth=6, min_samples_leaf=30, max_features=0.3, subsample=0.7, random_state=0
    )
    return as_arrays(boosted.fit(np.concatenate(rows), labels, sample_weight=weights))


def _validate(known: Sequence[Example], new: Sequence[Example]) -> None:
    model, chance = fit_model(known), np.random.default_rng(0)
    orders: dict[str, list[Array]] = {
        "the model": [np.argsort(-model.predict(it.rows), kind="stable") for it in new],
        "as made, the solution's differences first": [np.arange(len(it.rows)) for it in new],
        "at random": [chance.permutation(len(it.rows)) for it in new],
    }
    click.echo(f"Where the first fix ranks, for {len(new)} faults in other exercises:")
    for name, found in orders.items():
        ranks = np.array([1 + np.argmax(it.mends[order]) for it, order in zip(new, found, strict=True)])
        shares = ", ".join(f"top {top} {np.mean(ranks <= top):.0%}" for top in (1, 10, 100))
        click.echo(f"  {name}: {shares}, mean {ranks.mean():.0f}")


if __name__ == "__main__":
    main()
