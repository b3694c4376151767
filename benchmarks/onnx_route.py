"""The serving peer: a hand-written FastAPI route over ONNX Runtime, with no key and no warnings.

`python -m benchmarks.onnx_route FOLDER` serves FOLDER/model.onnx, with the columns and categories
in FOLDER/columns.json. It needs `onnxruntime`; `export` also needs `skl2onnx`.
"""

import json
import socket
import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import uvicorn
from fastapi import FastAPI, Request, Response

Codes = dict[str, dict[str, int] | None]
"""For each column, its categories' codes, or None if it is numeric."""


def export(estimator: Any, frame: pl.DataFrame, labels: np.ndarray, folder: Path) -> None:
    """Fit on the coded frame, and write what `create_app` reads."""
    from skl2onnx import to_onnx

    codes: Codes = {
        column.name: None
        if column.dtype.is_numeric()
        else {name: code for code, name in enumerate(column.drop_nulls().unique().sort())}
        for column in frame
    }
    values = encode(frame.to_dicts(), codes)
    model = to_onnx(estimator.fit(values, labels), values[:1], options={"zipmap": False})
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "columns.json").write_text(json.dumps(codes))


def encode(rows: list[dict[str, Any]], codes: Codes) -> np.ndarray:
    """In Python, which is faster than an encoder in the graph, with its tensor for each column."""
    columns = codes.items()
    return np.array(
        [
            [row[name] if known is None else known.get(row[name], -1) for name, known in columns]
            for row in rows
        ],
        np.float32,
    )


def create_app(folder: Path) -> FastAPI:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(
        folder / "model.onnx", providers=["CPUExecutionProvider"]
    )
    codes = json.loads((folder / "columns.json").read_text())
    app = FastAPI()

    @app.post("/predict")
    async def predict(request: Request) -> Response:
        values = encode((await request.json())["rows"], codes)
        labels, probabilities = session.run(None, {"X": values})
        body = {"predictions": labels.tolist(), "probabilities": probabilities.tolist()}
        return Response(json.dumps(body), media_type="application/json")

    return app


if __name__ == "__main__":
    app = create_app(Path(sys.argv[1]))
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
