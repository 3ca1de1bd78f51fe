"""How well the recommender chooses: `recommender.py [STUDY]`, where STUDY holds programs that it has not seen."""

import sys
from pathlib import Path
from statistics import fmean

from hls_gym.learning.recommender import GOALS, SHIPPED, Recommender
from hls_gym.learning.summary import load_summary


def main() -> None:
    unseen = load_summary(Path(sys.argv[1])) if sys.argv[1:] else []
    print(f"{'goal':16}{'similar':>9}{'average':>9}{'chance':>9}{'unseen':>9}{'chance':>9}  names")
    for goal in GOALS:
        recommender = Recommender(load_summary(SHIPPED), goal)
        figures = list(recommender.accuracy)
        named = [recommender.recommend(program.reference).strategy for program in unseen or recommender.programs]
        if unseen:
            scores = [dict(zip(recommender.strategies, recommender.score(p), strict=True)) for p in unseen]
            figures.append(fmean(score[name] for score, name in zip(scores, named, strict=True)))
            figures.append(fmean(fmean(score.values()) for score in scores))
        print(f"{goal:16}{''.join(f'{figure:9.2f}' for figure in figures):45}  {', '.join(sorted(set(named)))}")


if __name__ == "__main__":
    main()
