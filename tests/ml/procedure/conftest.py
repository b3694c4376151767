from tests.ml.procedure.spy import fits  # noqa: F401
