"""The history of imports, and undoing one."""

from dataclasses import dataclass
from datetime import datetime

import orjson
from sqlalchemy import Connection, delete, func, select, update

from corpus.fields import document_from
from corpus.preparing import prepare
from kb import storing
from kb.database import Database, now
from kb.errors import KnowledgeBaseError, NotFound
from kb.importing import changes
from kb.importing.report import ImportReport
from kb.inserting import insert_all
from kb.tables import documents, import_changes, import_runs

_BATCH = 1000


@dataclass(slots=True)
class Run:
    id: int
    started: datetime
    state: str  # running (or killed), done, undone
    paths: list[str]
    added: int
    changed: int
    skipped: int


def start(database: Database, command: str) -> int:
    with database.write() as connection:
        return insert_all(connection, import_runs, [{"command": command, "state": "running", "started": now()}])[0]


def unfinished(database: Database, command: str) -> int | None:
    query = select(import_runs.c.id).where(import_runs.c.command == command, import_runs.c.state == "running")
    with database.read() as connection:
        return connection.scalar(query.where(import_runs.c.id == select(func.max(import_runs.c.id)).scalar_subquery()))


def finish(database: Database, run: int, report: ImportReport) -> None:
    with database.write() as connection:
        connection.execute(update(import_runs).where(import_runs.c.id == run).values(state="done", report=report))


def history(database: Database) -> list[Run]:
    with database.read() as connection:
        added, changed = (
            dict(connection.execute(select(table.c.run_id, func.count()).group_by(table.c.run_id)).all())
            for table in (documents, import_changes)
        )
        return [
            Run(
                row.id,
                row.started,
                row.state,
                orjson.loads(row.command),
                added.get(row.id, 0),
                changed.get(row.id, 0),
                (row.report or {}).get("skipped", 0),
            )
            for row in connection.execute(select(import_runs).order_by(import_runs.c.id.desc()))
        ]


def undo(database: Database, run: int) -> None:
    """What the run added is withdrawn rather than deleted, so answers and links made since are not lost."""
    with database.read() as connection:
        _check_can_undo(connection, run)
    while _restore_some(database, run):
        pass
    added = select(documents.c.id).where(documents.c.run_id == run, documents.c.withdrawn.is_(None))
    last = 0
    while True:
        with database.write() as connection:
            ids = connection.scalars(added.where(documents.c.id > last).order_by("id").limit(_BATCH)).all()
            if not ids:
                connection.execute(update(import_runs).where(import_runs.c.id == run).values(state="undone"))
                return
            changes.withdraw(connection, ids, "its import was undone", None)
        last = ids[-1]


def _check_can_undo(connection: Connection, run: int) -> None:
    state = connection.scalar(select(import_runs.c.state).where(import_runs.c.id == run))
    if state is None:
        raise NotFound(f"there is no import {run}; `kb imports` lists them")
    if state == "undone":
        raise KnowledgeBaseError(f"import {run} is undone already")
    touched = select(import_changes.c.document_id).where(import_changes.c.run_id == run)
    touched_or_added = touched.union(select(documents.c.id).where(documents.c.run_id == run))
    later = select(func.max(import_changes.c.run_id)).where(import_changes.c.run_id > run)
    if newest := connection.scalar(later.where(import_changes.c.document_id.in_(touched_or_added))):
        raise KnowledgeBaseError(f"import {newest} changed the same documents since; undo that one first")


def _restore_some(database: Database, run: int) -> bool:
    query = select(import_changes).where(import_changes.c.run_id == run).order_by(import_changes.c.id.desc())
    with database.write() as connection:
        rows = connection.execute(query.limit(_BATCH // 5)).all()
        for row in rows:
            columns = {"digest": row.digest, "withdrawn": row.withdrawn}
            if row.record:
                document = document_from(orjson.loads(row.record))
                earlier = storing.earlier_html(connection, [row.document_id])[row.document_id]
                storing.store(
                    connection, [storing.Edition(document, prepare(document, earlier), columns, row.document_id)]
                )
            else:
                connection.execute(update(documents).where(documents.c.id == row.document_id).values(columns))
                storing.queue(connection, [row.document_id])
        connection.execute(delete(import_changes).where(import_changes.c.id.in_([row.id for row in rows])))
    return bool(rows)
