"""A backup is a zip file of a SQLite database and a manifest, whichever database the site runs on.

The database holds all there is to keep: attachments, accounts, the site's settings, synonyms and dictionary.
"""

import secrets
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from kb.database import Database, now
from kb.durability import replace_durably
from kb.errors import KnowledgeBaseError
from kb.operations import copying
from kb.settings import Settings

_FORMAT = 1
_MANIFEST = "jiehuo-backup.json"
_DATABASE = "kb.sqlite3"


@dataclass(frozen=True)
class Manifest:
    format: int
    release: str
    created: str
    environment: dict[str, str]


def environment_of(settings: Settings) -> dict[str, str]:
    """The variables that shape a site and can hold no secret."""
    named = {
        "KB_BASE_URL": settings.base_url,
        "KB_ENGINE": settings.engine,
        "KB_EMBEDDING_MODEL": settings.embedding_model,
    }
    return {name: value for name, value in named.items() if value}


def write(database: Database, path: Path) -> Manifest:
    """`path` appears whole or not at all, and only its owner can read it."""
    if path.exists() and not _is_backup(path):
        raise KnowledgeBaseError(f"{path} exists and is not a backup; choose another name")
    created = now().isoformat(timespec="seconds") + "Z"
    manifest = Manifest(_FORMAT, version("jiehuo"), created, environment_of(database.settings))
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".jiehuo-backup-") as folder:
            copy, draft = Path(folder, _DATABASE), Path(folder, "draft.zip")
            copying.to_file(database, copy)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
                archive.write(copy, _DATABASE)
            draft.chmod(0o600)
            replace_durably(draft, path)
    except OSError as error:
        raise KnowledgeBaseError(f"can't write {path}: {error.strerror}") from error
    return manifest


def safety_path(settings: Settings, occasion: str) -> Path:
    folder = settings.home / "backups"
    folder.mkdir(exist_ok=True)
    return folder / f"{now():%Y%m%d-%H%M%S}-before-{occasion}-{secrets.token_hex(2)}"


def safety_copy(database: Database, occasion: str) -> Path:
    """A backup in the data folder, before a step that can't be undone."""
    path = safety_path(database.settings, occasion).with_suffix(".zip")
    write(database, path)
    return path


def unpack(path: Path, file: Path) -> Manifest:
    """Write the backup's database to `file`."""
    try:
        with zipfile.ZipFile(path) as archive:
            fields = orjson.loads(archive.read(_MANIFEST))
            if fields["format"] > _FORMAT:
                raise KnowledgeBaseError(f"{path} was written by a newer release of Jiehuo; upgrade to restore it")
            with archive.open(_DATABASE) as packed, file.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            return Manifest(fields["format"], fields["release"], fields["created"], dict(fields["environment"]))
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise KnowledgeBaseError(f"{path} is not a Jiehuo backup, or is damaged") from error
    except OSError as error:
        raise KnowledgeBaseError(f"can't unpack {path}: {error.strerror}") from error


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return path.is_file() and path.stat().st_size == 0  # as mktemp leaves it
