"""Looking into a service's database from outside."""

from contextlib import contextmanager

from sqlalchemy import NullPool, create_engine, text


@contextmanager
def connected(url):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.begin() as connection:
        yield connection


def count(url, rows):
    """`rows` is a table's name, and perhaps a WHERE clause."""
    with connected(url) as connection:
        return connection.scalar(text(f"SELECT count(*) FROM {rows}"))
