"""Writes `openapi.json` beside this file."""

import json
from pathlib import Path

from foldwise.api.app import openapi_document

text = json.dumps(openapi_document(), indent=2, ensure_ascii=False)
Path(__file__).with_name("openapi.json").write_text(f"{text}\n", encoding="utf-8", newline="\n")
