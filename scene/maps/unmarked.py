"""Maps that come without their marks: from Softness 0.1.0, or back in from a PLY or USD file."""

import json

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...core.fingerprint import Fingerprint
from ...core.maps.display import CLASS, COLOR, CONFIDENCE, DIFFERENCE, SCORE, SOFTNESS
from ..blender.attributes import adopt, remove_attributes, write_own
from ..blender.correction_layers import REVISION_1
from ..blender.handlers import Handlers, is_the_viewports
from ..blender.meshes import corner_vertices_of, read_floats
from ..fingerprints import corrections_digest
from . import material
from .difference import COMPARISON
from .maps import ATTRIBUTES, RECORD, VERSION, is_painted


def adopt_map(mesh: Mesh) -> None:
    """If the mesh has a map without its marks, mark it as ours, and make its colours safe to export."""
    if mesh.is_editmode:
        return
    _adopt_difference(mesh)
    is_version_1 = mesh.get(RECORD, {}).get("version") == 1
    if is_painted(mesh) or not (_looks_like_a_map(mesh) or (is_version_1 and CONFIDENCE in mesh.attributes)):
        return
    for name in ATTRIBUTES:
        adopt(mesh, name)
    remove_attributes(mesh, [f"{COLOR}_{axis}" for axis in "xyz"])  # as a PLY has them
    if COLOR in mesh.color_attributes:
        _adopt_colours(mesh, is_version_1)
    if is_version_1:
        for obj in (obj for obj in bpy.data.objects if obj.data == mesh):
            for record in (each for each in (mesh[RECORD], obj.get(RECORD)) if each and "circumstances" in each):
                record["fingerprint"] = _fingerprint(obj, record.pop("geometries"), record.pop("circumstances"))
        mesh[RECORD]["version"] = VERSION if "fingerprint" in mesh[RECORD] else 0
        mesh.pop(REVISION_1, None)
        material.upgrade()
    mesh.update_tag()


def adopt_all_maps(*_: object) -> None:
    for mesh in bpy.data.meshes:
        adopt_map(mesh)


def _adopt_difference(mesh: Mesh) -> None:
    """Mark a comparison that Softness 0.1.0 wrote as ours, and bring its record up to date."""
    if "geometry" in mesh.get(COMPARISON, {}):
        adopt(mesh, DIFFERENCE)
        mesh[COMPARISON]["fingerprint"] = Fingerprint([mesh[COMPARISON].pop("geometry")]).to_json()


def _looks_like_a_map(mesh: Mesh) -> bool:
    """By its values, which nobody's own attributes would match: the softness is the score, stretched."""
    if not all(name in mesh.attributes for name in (SOFTNESS, SCORE, CONFIDENCE, CLASS)):
        return False
    attributes = [mesh.attributes[name] for name in (SOFTNESS, SCORE, CONFIDENCE)]
    if not mesh.vertices or any((each.domain, each.data_type) != ("POINT", "FLOAT") for each in attributes):
        return False
    softness, scores, confidence = values = np.array([read_floats(each.data, "value") for each in attributes], float)
    if not np.isfinite(values).all() or min(softness.min(), confidence.min()) < 0 or softness.max() > 1:
        return False
    softness, scores = values[:2, values.any(axis=0)]  # A join fills in zeros.
    basis = np.c_[scores, np.ones(len(scores))]
    return len(scores) > 0 and bool(
        np.allclose(basis @ np.linalg.lstsq(basis, softness, rcond=None)[0], softness, atol=1e-3)
    )


def _adopt_colours(mesh: Mesh, is_version_1: bool) -> None:
    """They stay vertex colours only where the artist had made them the active ones, as the manual allowed."""
    attribute, chosen = mesh.attributes[COLOR], (mesh.attributes.active_color_name, mesh.attributes.default_color_name)
    colours = read_floats(attribute.data, "color", 4)
    if attribute.domain == "CORNER":
        by_corner, colours = colours, np.ones((len(mesh.vertices), 4), np.float32)
        colours[corner_vertices_of(mesh)] = by_corner
    remove_attributes(mesh, [COLOR])
    if is_version_1 and COLOR in chosen:
        write_own(mesh, COLOR, "FLOAT_COLOR", colours)
        mesh.attributes.active_color_name, mesh.attributes.default_color_name = chosen
    else:
        write_own(mesh, COLOR, "FLOAT_VECTOR", colours[:, :3].copy())


def _fingerprint(obj: Object, geometry: str, conditions: str) -> str:
    facts, revision = json.loads(conditions), obj.data.get(REVISION_1)
    corrections = corrections_digest(obj) if not revision or revision in facts["corrections"] else "others"
    known = {"meshes": [geometry], "pose": [facts["pose"]], "labels": facts["labels"], "measure": facts["measure"]}
    return Fingerprint(corrections=[corrections], **known).to_json()


def _on_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    """For what is appended, linked or imported."""
    if is_the_viewports(depsgraph):
        updated = [each.id.original for each in depsgraph.updates if each.is_updated_geometry]
        for obj in (each for each in updated if isinstance(each, Object) and each.type == "MESH"):
            adopt_map(obj.data)


_handlers = Handlers(depsgraph_update_post=_on_update, load_post=adopt_all_maps)
register, unregister = _handlers.register, _handlers.unregister
