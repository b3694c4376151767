"""Blobs, datasets, jobs, their results, and models."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def required(name, kind):
    return sa.Column(name, kind, nullable=False)


def refers(table, column, target, **options):
    return sa.ForeignKeyConstraint([column], [target], name=f"fk_{table}_{column}", **options)


def create_resource(name, blob_column, *columns):
    op.create_table(
        name,
        required("position", sa.BigInteger().with_variant(sa.Integer, "sqlite")),
        required("id", sa.String),
        required("created_at", sa.Double),
        *columns,
        sa.PrimaryKeyConstraint("position", name=f"pk_{name}"),
        sa.UniqueConstraint("id", name=f"uq_{name}_id"),
        refers(name, blob_column, "blobs.id"),
        sqlite_autoincrement=True,
    )
    op.create_index(f"ix_{name}_{blob_column}", name, [blob_column])


def upgrade():
    op.create_table(
        "blobs",
        required("id", sa.String),
        required("size", sa.BigInteger),
        required("published", sa.Boolean),
        required("written_at", sa.Double),
        sa.PrimaryKeyConstraint("id", name="pk_blobs"),
    )
    op.create_index("ix_blobs_published", "blobs", ["published"])
    op.create_table(
        "blob_chunks",
        required("blob_id", sa.String),
        required("number", sa.Integer),
        required("data", sa.LargeBinary),
        sa.PrimaryKeyConstraint("blob_id", "number", name="pk_blob_chunks"),
        refers("blob_chunks", "blob_id", "blobs.id", ondelete="CASCADE"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Its compression is slower than the disk, and gains little on Parquet.
        op.execute("ALTER TABLE blob_chunks ALTER COLUMN data SET STORAGE EXTERNAL")

    create_resource(
        "datasets",
        "blob_id",
        required("blob_id", sa.String),
        required("description", sa.Text),
        required("reading", sa.Text),
    )
    create_resource(
        "jobs",
        "predictions_blob_id",
        required("kind", sa.String),
        required("status", sa.String),
        required("dataset_id", sa.String),
        sa.Column("test_dataset_id", sa.String),
        required("attempt", sa.Integer),
        required("lost_leases", sa.Integer),
        sa.Column("lease_expires_at", sa.Double),
        required("done", sa.BigInteger),
        required("total", sa.BigInteger),
        required("stage", sa.String),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double),
        sa.Column("model_id", sa.String),
        sa.Column("predictions_blob_id", sa.String),
        sa.Column("error", sa.Text),
        sa.Column("summary", sa.Text),
        required("request", sa.Text),
    )
    op.create_index("ix_jobs_status", "jobs", ["status", "position"])
    op.create_index("ix_jobs_dataset_id", "jobs", ["dataset_id", "position"])
    op.create_table(
        "results",
        required("job_id", sa.String),
        required("name", sa.String),
        required("document", sa.Text),
        sa.PrimaryKeyConstraint("job_id", "name", name="pk_results"),
        refers("results", "job_id", "jobs.id", ondelete="CASCADE"),
    )
    create_resource(
        "models",
        "blob_id",
        required("job_id", sa.String),
        required("dataset_id", sa.String),
        required("blob_id", sa.String),
        required("size", sa.BigInteger),
        required("description", sa.Text),
        required("reading", sa.Text),
    )
