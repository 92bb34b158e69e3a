"""The survey as one web page. It has the qualifying answers, to mark offline, but nothing that tells a control."""

import json
from base64 import b64encode
from pathlib import Path

from .answers import VERSION
from .survey import CHOICES, INSTRUCTIONS, QUALIFYING_RIGHT, Survey


def page_html(survey: Survey, pictures: dict[str, bytes], examples: list[tuple[bytes, str]]) -> bytes:
    """The page, with its pictures inside. `pictures` are JPEGs by question, and `examples` have their answers."""
    data = {
        "id": survey.id,
        "answersVersion": VERSION,
        "instructions": INSTRUCTIONS,
        "choices": CHOICES,
        "examples": [(_as_url(picture), answer) for picture, answer in examples],
        "qualifying": [(name, survey.by_id[name].expected) for name in survey.qualifying],
        "qualifyingRight": QUALIFYING_RIGHT,
        "batches": survey.batches,
        "pictures": {name: _as_url(pictures[name]) for name in sorted(pictures)},
    }
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return template.replace("{{survey}}", json.dumps(data)).encode()


def _as_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
