"""API keys, and a workspace for everything. What exists already belongs to `default`."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

INDEXES = {
    "datasets": {"workspace": "workspace position"},
    "models": {"workspace": "workspace position", "dataset_id": "workspace dataset_id position"},
    "aliases": {},
    "alias_changes": {},
    "jobs": {
        "workspace": "workspace position",
        "workspace_status": "status workspace position kind dataset_id",
        "kind": "workspace kind position status dataset_id",
        "dataset_id": "workspace dataset_id position status kind",
        "started_at": "workspace started_at",
    },
}
UNIQUE = {"datasets": "idempotency_key", "jobs": "idempotency_key", "aliases": "name"}


def required(name, kind, **options):
    return sa.Column(name, kind, nullable=False, **options)


def upgrade():
    op.drop_index("ix_jobs_dataset_id", "jobs")
    for table, indexes in INDEXES.items():
        op.add_column(table, required("workspace", sa.String, server_default="default"))
        for name, columns in indexes.items():
            op.create_index(f"ix_{table}_{name}", table, columns.split())
    for table, column in UNIQUE.items():
        op.drop_index(f"ix_{table}_{column}", table)
        op.create_index(f"ix_{table}_{column}", table, [column, "workspace"], unique=True)

    op.create_table(
        "api_keys",
        required("id", sa.String),
        required("name", sa.String),
        required("workspace", sa.String),
        required("role", sa.String),
        required("digest", sa.LargeBinary),
        required("created_at", sa.Double),
        sa.Column("revoked_at", sa.Double),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
    )
    cursor_secret = op.create_table(
        "cursor_secret",
        required("secret", sa.LargeBinary),
        sa.PrimaryKeyConstraint("secret", name="pk_cursor_secret"),
    )
    op.bulk_insert(cursor_secret, [{"secret": secrets.token_bytes(32)}])
