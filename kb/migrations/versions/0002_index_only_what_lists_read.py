"""Index only what lists read"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for order in ("active", "created", "score"):
        op.drop_index(f"ix_documents_by_{order}")
        _partial(f"ix_threads_by_{order}", "documents", "kind = 'thread'", order, "id")
    op.drop_index("ix_documents_unanswered")
    _partial("ix_threads_unanswered", "documents", "kind = 'thread' AND reply_count = 0", "created", "id")


def _partial(name: str, table: str, condition: str, *columns: str) -> None:
    op.create_index(name, table, list(columns), sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))
