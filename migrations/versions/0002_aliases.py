"""Aliases of models, and their history."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

POSITION = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def required(name, kind):
    return sa.Column(name, kind, nullable=False)


def upgrade():
    op.create_table(
        "aliases",
        required("position", POSITION),
        required("name", sa.String),
        required("model_id", sa.String),
        required("created_at", sa.Double),
        required("updated_at", sa.Double),
        sa.PrimaryKeyConstraint("position", name="pk_aliases"),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_aliases_model_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_aliases_name", "aliases", ["name"], unique=True)
    op.create_index("ix_aliases_model_id", "aliases", ["model_id"])
    op.create_table(
        "alias_changes",
        required("position", POSITION),
        required("alias", POSITION),
        required("action", sa.String),
        required("model_id", sa.String),
        sa.Column("previous_model_id", sa.String),
        required("created_at", sa.Double),
        sa.PrimaryKeyConstraint("position", name="pk_alias_changes"),
        sa.ForeignKeyConstraint(
            ["alias"], ["aliases.position"], name="fk_alias_changes_alias", ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_alias_changes_alias", "alias_changes", ["alias"])
