"""From a model's name to a GGUF file on this disk."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from steadyhand.catalogue import say
from steadyhand.errors import ModelError, UsageError
from steadyhand.models.embedded import hub

DEFAULTS = (
    "unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
)

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/((?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf))?", re.ASCII)
_QUANTISATIONS = ("q4_k_m", "q4_k", "q4_0", "q4", "q5", "q6", "q8", "q3", "f16")  # best buy first
_PART = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")


@dataclass(slots=True, frozen=True)
class ModelFile:
    name: str
    path: Path
    remark: str = ""  # why it is not the first choice


def find(name: str) -> ModelFile:
    """Download and convert as needed. What is on disk is used without asking the hub."""
    if name == "local":
        return _default()
    is_file, name = names_a_file(name), name.removeprefix("local:")
    if not is_file:
        return ModelFile(name, _on_disk(name) or _fetch(name))
    if (path := Path(name).expanduser()).is_file():
        return ModelFile(path.name, path)
    if name.lower().endswith(".gguf"):
        raise UsageError("embedded.no_file", path=path.absolute())
    raise UsageError("embedded.bad_name", name=name)


def names_a_file(name: str) -> bool:
    """Whether it is to be taken as a path, and not as a model on the hub."""
    if name == "local":
        return False
    name = name.removeprefix("local:")
    path, match = Path(name).expanduser(), _HUB_NAME.fullmatch(name)
    if not match or path.is_file():
        return True
    return name.lower().endswith(".gguf") and (not match[2] or path.parent.is_dir())


def is_on_disk(name: str) -> bool:
    """Whether `find` would need no download. It converts nothing."""
    names = DEFAULTS if name == "local" else [name.removeprefix("local:")]
    return any(_on_disk(each, convert=False) for each in names if _HUB_NAME.fullmatch(each))


def _default() -> ModelFile:
    first = DEFAULTS[0]
    for name in DEFAULTS:
        if path := _on_disk(name):
            remark = "" if name == first else say("embedded.first_absent", first=first)
            return ModelFile(name, path, remark)
    refusals: list[str] = []
    for name in DEFAULTS:
        try:
            path = _fetch(name)
        except hub.Unavailable as error:
            refusals.append(str(error.values["reason"]))
        else:
            remark = (
                say("embedded.first_refused", first=first, reason=refusals[0]) if refusals else ""
            )
            return ModelFile(name, path, remark)
    raise ModelError("embedded.unavailable", name=", ".join(DEFAULTS), reason=refusals[-1])


def _split(name: str) -> tuple[str, str]:
    owner, repository, *file = name.split("/")
    return f"{owner}/{repository}", "/".join(file)


def _on_disk(name: str, convert: bool = True) -> Path | None:
    repository, file = _split(name)
    if not file and (converted := _converted_path(repository)).is_file():
        return converted
    cached = hub.cached_files(repository)
    if parts := _parts(file) if file else _choose_gguf(list(cached)):
        return cached[parts[0]] if all(part in cached for part in parts) else None
    if all(each in cached for each in _SETTINGS) and _has_all_weights(list(cached)):
        folder = cached["config.json"].parent
        return _convert(repository, folder) if convert else folder
    return None


def _fetch(name: str) -> Path:
    repository, file = _split(name)
    listed = [] if file else hub.list_files(repository)
    if parts := _parts(file) if file else _choose_gguf(listed):
        return hub.download(repository, parts)[0]
    if not (all(each in listed for each in _SETTINGS) and _has_all_weights(listed)):
        raise UsageError("embedded.not_convertible", name=repository, detail="model.safetensors")
    from steadyhand.models.embedded.convert import Source

    template = [each for each in listed if each == "chat_template.jinja"]
    folder = hub.download(repository, [*_SETTINGS, *template])[0].parent
    Source(repository, folder)  # refuses a model we cannot convert, before the large download
    hub.download(repository, [each for each in listed if _WEIGHTS.fullmatch(each)])
    return _convert(repository, folder)


def _choose_gguf(files: list[str]) -> list[str]:
    """The parts of the model that best trades size for quality; `mmproj` files only see images."""

    def rank(file: str) -> tuple[int, int, str]:
        ranks = (n for n, kind in enumerate(_QUANTISATIONS) if kind in file.lower())
        return next(ranks, len(_QUANTISATIONS)), len(file), file

    models = [f for f in files if f.endswith(".gguf") and not re.search("mmproj|imatrix", f)]
    return _parts(min(models, key=rank)) if models else []


def _parts(file: str) -> list[str]:
    if not (match := _PART.search(file)):
        return [file]
    stem, count = file[: match.start()], match[1]
    return [f"{stem}-{n + 1:05}-of-{count}.gguf" for n in range(int(count))]


def _has_all_weights(files: list[str]) -> bool:
    shards = [match[1] for file in files if (match := _WEIGHTS.fullmatch(file))]
    return bool(shards) and all(not s or int(s.rpartition("-")[2]) == len(shards) for s in shards)


def _converted_path(repository: str) -> Path:
    folder = user_cache_path("steadyhand", appauthor=False) / "models"
    return folder / f"{repository.replace('/', '--')}-Q4_0.gguf"


def _convert(repository: str, folder: Path) -> Path:
    from filelock import FileLock

    from steadyhand.models.embedded.convert import Source

    target = _converted_path(repository)
    target.parent.mkdir(parents=True, exist_ok=True)
    print(say("embedded.converting", name=repository, path=target), file=sys.stderr)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():  # else another process did it while we waited
            unfinished = target.with_suffix(".part")
            try:
                Source(repository, folder).write_gguf(unfinished)
                unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)
    return target
