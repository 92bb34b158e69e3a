"""A shape as a game engine's file. This changes the open .blend, so it is for a worker or the command."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import bpy
import numpy as np
from bpy.types import Context, Mesh, Object

from ...core.arrays import Floats, transformed
from ...core.assets.fbx import without_paths
from ...core.assets.glb import ATTRIBUTE, with_score_in_colours
from ...core.assets.options import CHANNELS, AssetOptions
from ...core.errors import SoftnessError
from ...core.io.files import file_stems
from ...core.maps.display import SCORE
from ..blender.attributes import active_attributes_kept, read_own, write_attribute
from ..blender.hierarchy import root_of
from ..blender.meshes import corner_vertices_of, positions_of, read_floats, read_ints
from ..blender.stand_ins import STAND_IN
from ..io.mesh_files import silenced
from ..maps import maps
from ..maps.difference import remove_difference
from ..maps.effects import effects_on
from ..maps.material import take_off
from ..shapes.groups import Group
from .applied_modifiers import apply_all_but_armatures


def make_exportable(context: Context, group: Group) -> None:
    """Each object gets its own materials back, loses Squash and Jiggle, and has all but an armature applied."""
    for obj in group.objects:
        take_off(obj)
        for modifier in effects_on(obj):
            obj.modifiers.remove(modifier)
        name = obj.data.name
        apply_all_but_armatures(context, obj)
        if name in bpy.data.meshes:  # The copy takes the name that the engine is to see.
            bpy.data.meshes[name].name = f"{name} before"
        obj.data.name = name


def asset_files(
    context: Context,
    stem: str,
    group: Group,
    values: Sequence[Floats],
    options: AssetOptions,
    softness_at: Callable[[Floats], Floats] | None,
) -> tuple[dict[str, bytes], list[str]]:
    """The asset's files by name, and notes for the artist. `values` are 0 to 1 at each object's vertices.

    `softness_at` gives the same at any (N, 3) positions, for a finer image.
    """
    files, notes = dict[str, bytes](), list[str]()
    for obj in group.objects:
        maps.remove_map(obj.data)
        remove_difference(obj.data)
    if options.carrier == "image":
        files, notes = _images(stem, group, values, options.size, softness_at)
    for obj, softness in zip(group.objects, values, strict=True):
        if options.format == "glb":
            with active_attributes_kept(obj.data):
                write_attribute(obj.data, ATTRIBUTE, "FLOAT", softness.astype(np.float32))
        elif options.carrier in CHANNELS:
            notes += _into_colours(obj.data, softness, CHANNELS.index(options.carrier))
    # An FBX holds colours as sRGB, which would bend any channel but alpha.
    data = exported(context, _with_hierarchy(group), options.format, linear=options.carrier in CHANNELS[:3])
    if options.format == "glb" and options.carrier in CHANNELS:
        data, notes = with_score_in_colours(data, CHANNELS.index(options.carrier))
    return {f"{stem}.{options.format}": data, **files}, notes + _hidden_parts(group)


def glb_with_map(context: Context, obj: Object) -> bytes:
    """The object as a GLB. Any map goes as an attribute, and not as colours."""
    if maps.is_painted(obj.data):
        with active_attributes_kept(obj.data):
            write_attribute(obj.data, ATTRIBUTE, "FLOAT", read_own(obj.data, SCORE))
        maps.remove_map(obj.data)
    return exported(context, {obj}, "glb")


def exported(context: Context, objects: set[Object], kind: str, linear: bool = False) -> bytes:
    """The objects as a "glb" or "fbx" file from Blender's exporter. `linear` keeps an FBX's colours from sRGB."""
    for obj in objects - set(context.scene.collection.objects):
        context.scene.collection.objects.link(obj)  # Its own collection may be hidden.
    context.view_layer.update()
    for obj in context.view_layer.objects:
        if obj in objects:
            obj.hide_viewport = obj.hide_select = False
            obj.hide_set(False)
        obj.select_set(obj in objects)
    try:
        with tempfile.TemporaryDirectory() as folder, silenced():
            path = Path(folder) / f"asset.{kind}"
            if kind == "glb":
                bpy.ops.export_scene.gltf(
                    filepath=str(path), use_selection=True, use_active_scene=True, export_attributes=True
                )
            else:
                _pack_images(objects)
                bpy.ops.export_scene.fbx(
                    filepath=str(path),
                    use_selection=True,
                    colors_type="LINEAR" if linear else "SRGB",
                    prioritize_active_color=True,
                    path_mode="COPY",
                    embed_textures=True,
                    add_leaf_bones=False,
                )
            return without_paths(path.read_bytes()) if kind == "fbx" else path.read_bytes()
    except RuntimeError as error:
        raise SoftnessError(f"Blender's exporter failed: {str(error).strip().splitlines()[-1]}") from error


def _pack_images(objects: set[Object]) -> None:
    """The FBX exporter tells images apart by their files' names, which two may share, and those from a GLB lack."""
    trees = {slot.material.node_tree for obj in objects for slot in obj.material_slots if slot.material}
    used = {node.image for tree in trees if tree for node in tree.nodes if node.type == "TEX_IMAGE" and node.image}
    images = sorted(used, key=lambda image: image.name_full)
    names = []
    for image in images:
        suffix = "jpg" if image.file_format == "JPEG" else "png"
        names.append(PureWindowsPath(image.filepath_raw.lstrip("/") or f"{image.name}.{suffix}"))
    for image, name, stem in zip(images, names, file_stems([name.stem for name in names]), strict=True):
        if not image.packed_file and image.source == "FILE":
            with suppress(RuntimeError):  # Its file is missing, and so it goes without, as it would have.
                image.pack()
        if image.packed_file or image.source == "FILE":
            image.filepath_raw = f"//{stem}{name.suffix}"


def _hidden_parts(group: Group) -> list[str]:
    root = root_of(group.objects[0])
    return [
        f"{obj.name} is hidden, and is left out"
        for obj in bpy.context.scene.objects
        if obj.type == "MESH" and root_of(obj) == root and obj not in group.objects and STAND_IN not in obj
    ]


def _with_hierarchy(group: Group) -> set[Object]:
    """The meshes, their rigs and parents, and the sockets and other objects that hang from them."""
    roots, members = {root_of(obj) for obj in group.objects}, set(group.objects)
    members |= {obj for obj in bpy.context.scene.objects if obj.type != "MESH" and root_of(obj) in roots}
    members |= {
        each.object for obj in group.objects for each in obj.modifiers if each.type == "ARMATURE" and each.object
    }
    while parents := {obj.parent for obj in members if obj.parent and obj.parent.type != "MESH"} - members:
        members |= parents
    return members


def _into_colours(mesh: Mesh, softness: Floats, channel: int) -> list[str]:
    own, notes = mesh.color_attributes.active_color or next(iter(mesh.color_attributes), None), []
    if own and channel == 3 and read_floats(own.data, "color", 4)[:, 3].min(initial=1) < 1:
        notes, own = [f"The alpha of {own.name} is in use, so the score is in the last set of colours"], None
    colours = read_floats(own.data, "color", 4) if own else np.ones((len(mesh.loops), 4), np.float32)
    name, domain = (own.name, own.domain) if own else ("Softness Channel", "CORNER")
    colours[:, channel] = softness if domain == "POINT" else softness[corner_vertices_of(mesh)]
    with active_attributes_kept(mesh):
        write_attribute(mesh, name, "FLOAT_COLOR", colours, domain)
    if not notes:
        mesh.attributes.active_color_name = name
    return notes


def _images(
    stem: str, group: Group, values: Sequence[Floats], size: int, softness_at: Callable[[Floats], Floats] | None
) -> tuple[dict[str, bytes], list[str]]:
    from ...core.assets.baking import Unwrapped, baked, charts_of

    faced = [(obj, softness) for obj, softness in zip(group.objects, values, strict=True) if obj.data.polygons]
    if bare := [obj.name for obj, _ in faced if not obj.data.uv_layers]:
        raise SoftnessError(f"{bare[0]} has no UVs to bake an image by. Unwrap it, or use a channel")
    corners, uv_maps, materials = [], [], []
    for obj, softness in faced:
        loops = read_ints(obj.data.loop_triangles, "loops", 3)
        places = transformed(positions_of(obj.data).astype(float), np.array(obj.matrix_world))
        corners.append(np.c_[places, softness][corner_vertices_of(obj.data)[loops]])
        uv_maps.append([read_floats(layer.uv, "vector", 2)[loops].astype(float) for layer in obj.data.uv_layers])
        materials.append(read_ints(obj.data.loop_triangles, "material_index"))
    objects = np.repeat(np.arange(len(faced)), [len(each) for each in corners])
    shared_maps = [np.concatenate(each) for each in zip(*uv_maps, strict=False)]
    uv_map, charts = charts_of(Unwrapped(np.concatenate(corners), shared_maps, objects, np.concatenate(materials)))

    names = [
        "_".join([faced[key[0]][0].name, *(f"slot{slot + 1}" for slot in key[1:])]) if key else "" for key in charts
    ]
    stems = file_stems([f"{stem}_softness_{name}".rstrip("_") for name in names])
    notes = []
    if uv_map > 0:
        notes.append(f"The images are for UV map {uv_map + 1}, as the earlier ones overlap")
    if len(charts) > 1:
        notes.append(f"Its parts share their UVs, so it has {len(charts)} images")
    images = baked(list(charts.values()), size, softness_at)
    return {f"{each}.png": image for each, image in zip(stems, images, strict=True)}, notes
