"""What lies where in a folder that was mined into."""

from pathlib import Path

TRAINING, DEVELOPMENT, RECORDS = "training", "development", "records"


def pairs(folder: Path, part: str, held_back: bool) -> Path:
    return folder / (DEVELOPMENT if held_back else TRAINING) / f"{part}.parquet"


def record(folder: Path, part: str) -> Path:
    return folder / RECORDS / f"{part}.json"


def files(folder: Path) -> list[Path]:
    """The finished Parquet files of a folder, or those for training if it was mined into."""
    inside = folder / TRAINING if (folder / RECORDS).is_dir() else folder
    return sorted(inside.glob("[!.]*.parquet"))
