"""A 3MF file with modifier volumes, as PrusaSlicer reads it."""

import io
import zipfile
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from ..arrays import formatted
from ..geometry.surface import Surface

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>'
    '<Default Extension="config" ContentType="application/xml"/></Types>'
)
_RELATIONS = (
    f'<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Target="/3D/3dmodel.model" Id="model"'
    ' Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>'
)
# Gyroid gives alike in every direction, and a thin skin lets the infill be felt.
_FOR_THE_OBJECT = {"fill_pattern": "gyroid", "perimeters": "2"}


def three_mf(name: str, shape: Surface, infill: int, modifiers: Sequence[tuple[str, Surface, int]]) -> bytes:
    """The shape in millimetres with its infill in percent, and named volumes in which that is another."""
    config = Element("config")
    whole, first = SubElement(config, "object", id="1", instances_count="1"), 0
    _describe(whole, "object", {"name": name, "fill_density": f"{infill}%", **_FOR_THE_OBJECT})
    # All volumes are ranges of one mesh's triangles.
    for number, (label, surface, percent) in enumerate([(name, shape, infill), *modifiers]):
        volume = SubElement(
            whole, "volume", firstid=str(first), lastid=str((first := first + len(surface.triangles)) - 1)
        )
        as_modifier = {"modifier": "1", "volume_type": "ParameterModifier", "fill_density": f"{percent}%"}
        _describe(volume, "volume", {"name": label, **(as_modifier if number else {"volume_type": "ModelPart"})})
    files = {
        "[Content_Types].xml": _TYPES,
        "_rels/.rels": _RELATIONS,
        "3D/3dmodel.model": _model(Surface.joined([shape, *(surface for _, surface, _ in modifiers)])),
        "Metadata/Slic3r_PE_model.config": tostring(config, "unicode"),
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(
                zipfile.ZipInfo(path), f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', zipfile.ZIP_DEFLATED, 1
            )
    return file.getvalue()


def _describe(owner: Element, kind: str, facts: dict[str, str]) -> None:
    for key, value in facts.items():
        SubElement(owner, "metadata", type=kind, key=key, value="".join(filter(str.isprintable, value)))


def _model(mesh: Surface) -> str:
    vertices = formatted(mesh.vertices, '<vertex x="%.4f" y="%.4f" z="%.4f"/>\n')
    triangles = formatted(mesh.triangles, '<triangle v1="%d" v2="%d" v3="%d"/>\n')
    return (
        '<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"'
        ' xmlns:slic3rpe="http://schemas.slic3r.org/3mf/2017/06"><metadata name="slic3rpe:Version3mf">1</metadata>'
        f'<resources><object id="1" type="model"><mesh><vertices>{vertices}</vertices><triangles>{triangles}'
        '</triangles></mesh></object></resources><build><item objectid="1"/></build></model>'
    )
