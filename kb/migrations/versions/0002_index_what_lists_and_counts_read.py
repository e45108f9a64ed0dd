"""Index what lists and counts read"""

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
    _partial("ix_documents_solved", "documents", "solved", "active")
    restricted = "(withdrawn IS NOT NULL OR hidden IS NOT NULL OR staff_only)"
    _partial("ix_documents_restricted", "documents", restricted, "id", "withdrawn", "hidden", "staff_only")
    _partial("ix_replies_restricted", "replies", restricted, "id")
    op.create_index("ix_documents_run_id", "documents", ["run_id"])

    op.add_column("facets", sa.Column("is_category", sa.Boolean, nullable=False, server_default=sa.false()))
    facets = sa.table("facets", *map(sa.column, ("document_id", "name", "value", "is_category")))
    documents = sa.table("documents", sa.column("id"), sa.column("details", sa.JSON))
    category = sa.select(documents.c.details["category"].as_string()).where(documents.c.id == facets.c.document_id)
    named = [facets.c.name == "tag", facets.c.value == category.scalar_subquery()]
    op.execute(facets.update().where(*named).values(is_category=sa.true()))
    _partial("ix_facets_category", "facets", "is_category", "label", "document_id")


def _partial(name: str, table: str, condition: str, *columns: str) -> None:
    op.create_index(name, table, list(columns), sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))
