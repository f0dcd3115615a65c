"""A study's folder: one file for each finished fit, and a record of what made them."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlddm_tutor.atomic import replacing

#: Raise this when the files change in a way that older ones cannot be read.
FORMAT = 1


def to_json(value: Any) -> str:
    """JSON in which NumPy's numbers count as Python's, and floats keep every digit."""

    def plain(other: Any) -> Any:
        if not hasattr(other, "tolist"):
            raise TypeError(f"Only numbers and text can be saved, but got {other!r}.")
        return other.tolist()

    return json.dumps(value, default=plain)


def digest(value: Any) -> str:
    """A short name for a value, the same in every process and on every machine."""
    return hashlib.sha256(to_json(value).encode()).hexdigest()[:16]


class SavedFits:
    """The fits in `folder` that were made with `recipe`: a study's name, version and settings."""

    def __init__(self, folder: Path, recipe: Mapping[str, Any], *, overwrite: bool) -> None:
        self.folder, self.overwrite = folder, overwrite
        self.recipe = json.loads(to_json({"format": FORMAT, **recipe}))
        self._written: dict[str, str] = {}
        if (record := _read(folder / "study.json")).keys() == {"recipe", "written"}:
            self._written = record["written"]
            self._refuse_other_recipe(record["recipe"])
        elif folder.exists() and any(folder.glob("[!.]*")) and not overwrite:
            raise FileExistsError(
                f"{folder} holds files, but no readable record of a study. Choose another --out, "
                "or add --overwrite to use it all the same."
            )
        self._save_record()

    def get(self, job: Mapping[str, Any]) -> dict[str, Any] | None:
        """The saved outcome of a job. None if there is none, or it is damaged or not ours."""
        saved = _read(self._path(job))
        ours = self.recipe.items() <= saved.get("recipe", {}).items()
        return saved.get("outcome") if ours else None

    def put(self, job: Mapping[str, Any], outcome: Mapping[str, Any]) -> None:
        """Save the outcome of a job."""
        saved = {"recipe": self.recipe, "job": job, "outcome": outcome}
        _write(self._path(job), to_json(saved))

    def publish(self, texts: Mapping[Path, str]) -> None:
        """Write results, unless that would replace a file that someone else wrote or edited."""
        for path, text in texts.items():
            if path.exists() and not self.overwrite:
                present = digest(path.read_text(encoding="utf-8", errors="replace"))
                if present not in (digest(text), self._written.get(str(path.resolve()))):
                    raise FileExistsError(
                        f"{path} was edited, or is from another run. Move it, or add --overwrite "
                        "to replace it. The fits are saved, and will not be repeated."
                    )
        for path, text in texts.items():
            _write(path, text)
            self._written[str(path.resolve())] = digest(text)
        self._save_record()

    def _refuse_other_recipe(self, earlier: Mapping[str, Any]) -> None:
        changes = [
            f"{key} was {earlier.get(key)!r} and is now {value!r}"
            for key, value in self.recipe.items()
            if earlier.get(key) != value
        ]
        if changes and not self.overwrite:
            raise FileExistsError(
                f"{self.folder} holds fits made in another way: {'; '.join(changes)}. Choose "
                "another --out, or add --overwrite to replace them."
            )

    def _path(self, job: Mapping[str, Any]) -> Path:
        return self.folder / "fits" / f"{digest(sorted(job.items()))}.json"

    def _save_record(self) -> None:
        record = {"recipe": self.recipe, "written": self._written}
        _write(self.folder / "study.json", to_json(record))


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
