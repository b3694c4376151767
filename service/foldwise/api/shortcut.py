"""JSON predict calls, answered before routing, which would cost more than all of their work.

It stands behind the guard and calls what the route calls. Whatever is not plainly such a call goes
on to the route.
"""

import re
from functools import lru_cache
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from foldwise.api.bodies import check_size
from foldwise.api.guard import CALLER
from foldwise.api.observer import TEMPLATE
from foldwise.api.predictor import Predictor
from foldwise.api.problems import apologise, refuse
from foldwise.contract.models import PredictOptions
from foldwise.errors import FoldwiseError

_PATH = re.compile(r"/v1/models/([^/]+)/predict")
_JSON = b"application/json"


class PredictShortcut:
    def __init__(self, app: ASGIApp, predictor: Predictor) -> None:
        self._app = app
        self._predictor = predictor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("method") == "POST" and _PATH.fullmatch(scope["path"])
        headers = dict(scope["headers"]) if path else {}
        is_json = headers.get(b"content-type", b"").partition(b";")[0] == _JSON
        options = is_json and b"content-length" in headers and _options(scope["query_string"])
        if not path or not options:
            return await self._app(scope, receive, send)
        scope[TEMPLATE] = "/v1/models/{model_id}/predict"
        predictor, caller = self._predictor, scope[CALLER]
        try:
            check_size(int(headers[b"content-length"]), predictor.settings, "max_json_bytes")
            text = await _receive(receive)
            loaded = await predictor.model(caller, path[1])
            body = await predictor.answer_json(caller, loaded, text, options)
        except FoldwiseError as error:
            return await refuse(error)(scope, receive, send)
        except ClientDisconnect:
            return None
        except Exception:
            await apologise()(scope, receive, send)
            raise  # For the server to log.
        sent = [(b"content-type", _JSON), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": sent})
        return await send({"type": "http.response.body", "body": body})


@lru_cache(maxsize=256)
def _options(query: bytes) -> PredictOptions | None:
    try:
        return PredictOptions.model_validate(dict(parse_qsl(query.decode(), True)))
    except ValueError:
        return None


async def _receive(receive: Receive) -> bytes:
    """The server passes on no more than Content-Length says."""
    chunks = []
    while (message := await receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(chunks)
    raise ClientDisconnect
