"""The files that Mechanical Turk takes, and the one that it gives back."""

import json
import re
from html import escape
from urllib.parse import quote, urlsplit
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..errors import SoftnessError
from ..io.tables import Cells, filled, table_bytes, whole_number
from .survey import BATCH, CHOICES, INSTRUCTIONS, Survey

FOLDER = "turk"
NAMES = [f"{FOLDER}/{name}" for name in ("batches.csv", "layout.html", "qualification.xml", "answer_key.xml")]
RESULT_COLUMNS = ("assignmentid", "workerid", "input.survey", "input.batch")
EXAMPLES = {f"example_{answer}": answer for answer in ("a", "b", "same")}
_SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2005-10-01"


def checked_url(base_url: str) -> str:
    """The address, quoted and without a final slash. Raises unless it is a folder's https:// address."""
    try:
        parts = urlsplit(base_url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme != "https" or not parts.netloc or parts.query or parts.fragment:
        raise SoftnessError(f'"{base_url}" is not the https:// address of a folder, where the pictures will be')
    return quote(parts.geturl().rstrip("/"), safe="%/:@")


def turk_files(survey: Survey, base_url: str) -> dict[str, bytes]:
    """The batches, layout, qualification test and answer key, by their paths in the survey's folder."""
    base = checked_url(base_url)
    header = ["survey", "batch", *(f"image_url_{place}" for place in range(1, BATCH + 1))]
    rows = [
        [survey.id, number, *(f"{base}/{name}.jpg" for name in batch)] for number, batch in enumerate(survey.batches, 1)
    ]
    return dict(zip(NAMES, (table_bytes(header, rows), _layout(base), *_qualification(survey, base)), strict=True))


def answers_in(cells: Cells, survey: Survey) -> dict[str, str]:
    """One assignment's answers by question. Turk lays them out in one of three ways."""
    if filled(cells, "input.survey").lower() != survey.id:
        raise ValueError("these answers are to another survey")
    if not 1 <= (batch := whole_number(cells, "input.batch")) <= len(survey.batches):
        raise ValueError(f"the survey has no batch {batch}")
    fields = {
        column.removeprefix("answer."): cell.lower() for column, cell in cells.items() if column.startswith("answer.")
    }
    try:
        for name, value in json.loads(fields.get("taskanswers") or "[{}]")[0].items():
            if isinstance(value, dict):
                fields |= {f"{name}.{choice}": str(on).lower() for choice, on in value.items()}
            else:
                fields[name] = value
    except (ValueError, LookupError, AttributeError):
        raise ValueError("Answer.taskAnswers is not as Mechanical Turk wrote it") from None
    given = {}
    for field, value in fields.items():
        if (
            (match := re.fullmatch(r"answer_(\d+)(?:\.(\w+))?", field))
            and value not in ("", "false", "{}")
            and 1 <= int(match[1]) <= BATCH
        ):
            given[survey.batches[batch - 1][int(match[1]) - 1]] = match[2] or value
    if not given:
        raise ValueError("it has no answers in columns such as Answer.answer_1")
    return given


def _layout(base: str) -> bytes:
    shown = "".join(
        f'<figure><img src="{escape(base)}/{name}.jpg" width="200"><br>{CHOICES[answer]}</figure>\n'
        for name, answer in EXAMPLES.items()
    )
    asked = "".join(
        f'<fieldset><legend>{place} of {BATCH}</legend><img src="${{image_url_{place}}}" style="max-width: 100%"><br>\n'
        + "".join(
            f'<label><input type="radio" name="answer_{place}" value="{value}" required> {words}</label>\n'
            for value, words in CHOICES.items()
        )
        + "</fieldset>\n"
        for place in range(1, BATCH + 1)
    )
    return (
        '<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>\n<crowd-form>\n'
        '<input type="hidden" name="set" value="${survey} ${batch}">\n'
        f'<p>{INSTRUCTIONS}</p>\n<div style="display: flex">\n{shown}</div>\n{asked}</crowd-form>\n'
    ).encode()


def _qualification(survey: Survey, base: str) -> tuple[bytes, bytes]:
    def branch(parent: Element, path: str, **leaves: str) -> Element:
        for tag in path.split():
            parent = SubElement(parent, tag)
        for tag, text in leaves.items():
            SubElement(parent, tag).text = text
        return parent

    form, key = (Element(tag, xmlns=f"{_SCHEMAS}/{tag}.xsd") for tag in ("QuestionForm", "AnswerKey"))
    branch(form, "Overview", Text=INSTRUCTIONS)
    for name in survey.qualifying:
        question = branch(form, "Question", QuestionIdentifier=name, IsRequired="true")
        picture = branch(question, "QuestionContent Binary")
        branch(picture, "MimeType", Type="image", SubType="jpeg")
        branch(picture, "", DataURL=f"{base}/{name}.jpg", AltText="An object with two points marked A and B")
        selections = branch(
            branch(question, "AnswerSpecification SelectionAnswer", StyleSuggestion="radiobutton"), "Selections"
        )
        for value, words in CHOICES.items():
            branch(selections, "Selection", SelectionIdentifier=value, Text=words)
        marked = branch(key, "Question", QuestionIdentifier=name)
        branch(marked, "AnswerOption", SelectionIdentifier=survey.by_id[name].expected, AnswerScore="1")
    indent(form)
    indent(key)
    return tostring(form), tostring(key)
