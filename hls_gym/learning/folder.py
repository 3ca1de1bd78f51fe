"""The folder of one run. `checkpoint.npz` is all that resuming needs, and the other files follow from it."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hls_gym.extras import require
from hls_gym.files import as_csv, locked, write_files, writing
from hls_gym.learning.runs import FORMAT_VERSION, Point, Run
from hls_gym.learning.trainer import Checkpoint
from hls_gym.policies import archive, policy
from hls_service.errors import InputError

CHECKPOINT, RUN, CURVE, TENSORBOARD = "checkpoint.npz", "run.json", "curve.csv", "tensorboard"


class RunFolder:
    """Only one process at a time can have it open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._board: Any = None
        self._logged = 0

    @staticmethod
    @contextlib.contextmanager
    def open(path: Path) -> Iterator[RunFolder]:
        require("learn", "saving a run", "tensorboardX")
        folder = RunFolder(path)
        with locked(path):
            try:
                yield folder
            finally:
                if folder._board:
                    folder._board.close()

    def load(self, wanted: Run) -> Checkpoint | None:
        """Refuses a folder that holds another run, or files that saving would overwrite."""
        if not os.path.lexists(self.path / CHECKPOINT):
            for name in (RUN, CURVE, policy.FILE_NAME, TENSORBOARD):
                if os.path.lexists(self.path / name):
                    raise InputError(f"{self.path} holds {name} but no {CHECKPOINT}. Choose another folder with -o.")
            return None
        with archive.opened(self.path / CHECKPOINT, "checkpoint", FORMAT_VERSION) as (facts, state):
            run = Run.from_json(facts)
        require_same(self.path, run, wanted)
        return Checkpoint(run, state)

    def save(self, checkpoint: Checkpoint) -> None:
        run, facts = checkpoint.run, checkpoint.run.as_json()
        files = {
            CHECKPOINT: archive.pack("checkpoint", FORMAT_VERSION, facts, checkpoint.state),
            CURVE: as_csv([Point._fields, *run.curve]),
            **({policy.FILE_NAME: checkpoint.policy.to_bytes()} if checkpoint.policy else {}),
            RUN: json.dumps(facts).encode(),  # last, so that it vouches for the others
        }
        write_files({self.path / name: contents for name, contents in files.items()})
        with writing(self.path / TENSORBOARD):
            self._log(run)

    def _log(self, run: Run) -> None:
        """Appends, because a running TensorBoard does not notice a file that is replaced. A resumed run starts anew."""
        if self._board is None:
            from tensorboardX import SummaryWriter

            for stale in (self.path / TENSORBOARD).glob("events.out.tfevents.*"):
                stale.unlink()
            # An absolute path, or a folder named like `s3:` would be taken for an address.
            self._board = SummaryWriter(str((self.path / TENSORBOARD).absolute()), purge_step=0)
        for point in run.curve[self._logged :]:
            for name in Point._fields[1:]:
                self._board.add_scalar(name, getattr(point, name), point.iteration)
        self._board.flush()
        self._logged = len(run.curve)


def require_same(path: Path, found: Run, wanted: Run) -> None:
    if differences := found.differences(wanted):
        raise InputError(f"{path} holds another run: {differences[0]}. Choose another folder with -o.")
