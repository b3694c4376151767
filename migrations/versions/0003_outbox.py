"""Idempotency keys, the pace of a running job, and the outbox of webhooks."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade():
    for table in ("datasets", "jobs"):
        op.add_column(table, sa.Column("idempotency_key", sa.String))
        op.add_column(table, sa.Column("fingerprint", sa.String))
        op.create_index(f"ix_{table}_idempotency_key", table, ["idempotency_key"], unique=True)
    op.add_column("jobs", sa.Column("paced_at", sa.Double))
    op.add_column("jobs", sa.Column("paced_done", sa.BigInteger))
    op.add_column("jobs", sa.Column("expected_at", sa.Double))
    op.create_table(
        "deliveries",
        sa.Column("job_id", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("secret", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double),
        sa.Column("last_error", sa.Text),
        sa.PrimaryKeyConstraint("job_id", name="pk_deliveries"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_deliveries_job_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_deliveries_due_at", "deliveries", ["due_at"])
