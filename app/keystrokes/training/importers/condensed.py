"""Free text condensed to one Parquet file: KLiCKe, Aalto, Villani or neuroQWERTY."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from app.errors import Invalid
from app.keystrokes.training.columns import Texts
from app.keystrokes.training.table import Table


def read_condensed(path: Path, has_samples: bool = True) -> Table:
    """Reads `typist,sample,key,down_ms,hold_ms`. A `parkinsons` column becomes the `group`."""
    whole = ["typist", *["sample"] * has_samples, "key", "down_ms"]
    try:
        cells = pyarrow.parquet.read_table(path)
        down_ms, hold_ms = (
            cells[it].cast(pa.float64()).to_numpy() for it in ("down_ms", "hold_ms")
        )
        for name in whole:
            if cells[name].null_count:
                raise Invalid(f"{path}: column {name} has empty cells")
        ones = np.ones(len(cells), np.int64)
        return Table(
            typist=_texts(cells["typist"]),
            sample=cells["sample"].cast(pa.int64()).to_numpy() if has_samples else ones,
            key=_texts(cells["key"]),
            down_ms=down_ms,
            up_ms=np.where(hold_ms >= 0, down_ms + hold_ms, np.nan),
            group=_groups(cells["parkinsons"]) if "parkinsons" in cells.column_names else None,
        ).in_order()
    except FileNotFoundError:
        raise Invalid(f"{path}: No such file or directory") from None
    except (KeyError, OSError, pa.ArrowException):
        raise Invalid(f"{path}: expected a Parquet file with {', '.join(whole)}, hold_ms") from None


def _texts(column: pa.ChunkedArray) -> Texts:
    encoded = column.cast(pa.string()).combine_chunks().dictionary_encode(null_encoding="encode")
    texts: Texts = np.array(encoded.dictionary.tolist(), dtype=object)[encoded.indices.to_numpy()]
    return texts


def _groups(parkinsons: pa.ChunkedArray) -> Texts:
    names = np.array(["without Parkinson's", "with Parkinson's"], dtype=object)
    groups: Texts = names[parkinsons.cast(pa.bool_()).to_numpy().astype(bool).astype(int)]
    return groups
