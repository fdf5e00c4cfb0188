"""One job's share of a table, in a file that is sealed like a fit's, so that damage shows."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from searchfit.files import PathLike
from searchfit.pipeline.seals import save_sealed


def save_piece(table: pd.DataFrame, inputs: Iterable[PathLike], path: PathLike) -> None:
    columns = table.astype(object).mask(table.isna(), None).to_dict("list")
    save_sealed(json.dumps({"columns": columns}), inputs, path)


def load_piece(path: Path) -> pd.DataFrame:
    return pd.DataFrame(json.loads(path.read_bytes())["columns"])
