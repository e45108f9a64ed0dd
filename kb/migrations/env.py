"""Alembic's entry point. `kb.database` hands it an open transaction."""

from alembic import context

import kb.community.tables
import kb.issues.tables  # noqa: F401 - they add to the metadata
from kb.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
