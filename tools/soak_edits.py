"""The edits of the soak. Each makes its undo steps, and says where it has moved the surface to."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
import trimesh
from bpy.types import Mesh, Object
from mathutils import Euler, Matrix

import softness

Points = np.ndarray
mesh_ops, object_ops = bpy.ops.mesh, bpy.ops.object


@dataclass(frozen=True)
class Effect:
    """By default, the surface has stayed where it was."""

    move: Callable[[Points], Points] = lambda points: points
    slack: Callable[[Points], np.ndarray] = lambda points: np.zeros(len(points))  # how far it may have slid besides
    removed: Callable[[Points], np.ndarray] = lambda points: np.zeros(len(points), bool)
    unwatched: bool = False  # Made with the add-on off, so that work may be reported as lost.


def as_trimesh(objects: list[Object], shown: bool = False) -> trimesh.Trimesh:
    """In the world."""
    parts = []
    for obj in objects:
        obj.update_from_editmode()
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data if shown else obj.data
        vertices, faces = np.empty(3 * len(mesh.vertices), "f"), np.empty(3 * len(mesh.loop_triangles), "i")
        mesh.vertices.foreach_get("co", vertices)
        mesh.loop_triangles.foreach_get("vertices", faces)
        in_world = trimesh.transform_points(vertices.reshape(-1, 3), np.array(obj.matrix_world))
        parts.append(trimesh.Trimesh(in_world, faces.reshape(-1, 3), process=False))
    return sum(parts[1:], parts[0])


def is_broken(obj: Object) -> bool:
    """Decimate and Triangulate can double an edge or a face, on which Blender's other tools then crash or hang."""
    obj.update_from_editmode()
    broken = _unshared(copy := obj.data.copy()).validate()
    bpy.data.meshes.remove(copy)
    return bool(broken)


def blend_at(mesh: trimesh.Trimesh, points: Points, by_vertex: np.ndarray) -> np.ndarray:
    """Values at the nearest points of the mesh."""
    nearest, _, faces = trimesh.proximity.closest_point(mesh, points)
    with np.errstate(all="ignore"):
        weights = trimesh.triangles.points_to_barycentric(mesh.triangles[faces], nearest)
    weights = np.where(np.isfinite(weights).all(axis=1, keepdims=True), weights, 1 / 3)
    return np.asarray(np.einsum("nc,nc...->n...", weights, by_vertex[mesh.faces[faces]]))


class Editor:
    """Edits the active object."""

    def __init__(self, random: np.random.Generator, folder: Path) -> None:
        self.random, self.folder, self.undo_steps = random, folder, 0

    @property
    def obj(self) -> Object:
        return bpy.context.object

    @property
    def size(self) -> float:
        """In the mesh's own space."""
        return float(np.linalg.norm(np.ptp(self.obj.bound_box, axis=0)))

    def weld(self) -> Effect:
        threshold = self.random.choice([1e-5, 1e-3, 4e-3]) * self.size
        self._in_edit_mode(mesh_ops.remove_doubles, threshold=threshold)
        return Effect(slack=lambda points: np.full(len(points), 2 * threshold * max(self.obj.scale)))

    def split_edges(self) -> Effect:
        return self._in_edit_mode(mesh_ops.edge_split, 0.3)

    def subdivide(self) -> Effect:
        return self._in_edit_mode(mesh_ops.subdivide, self.random.choice([0.3, 1]))

    def validate(self) -> Effect:
        self._object_mode()
        _unshared(self.obj.data).validate()
        self.obj.data.update()
        self._step(bpy.ops.ed.undo_push)
        return Effect()

    def sort(self) -> Effect:
        return self._in_edit_mode(mesh_ops.sort_elements, type="RANDOMIZE", elements={"VERT", "FACE"})

    def triangulate(self) -> Effect:
        return self._in_edit_mode(mesh_ops.quads_convert_to_tris, quad_method="SHORTEST_DIAGONAL")

    def dissolve(self) -> Effect:
        return self._in_edit_mode(mesh_ops.dissolve_limited, angle_limit=0.02)

    def decimate_in_edit_mode(self) -> Effect:
        return self._in_edit_mode(mesh_ops.decimate, ratio=0.6)

    def duplicate_a_part(self) -> Effect:
        away = {"value": (0, 0, 1.2 * self.obj.dimensions.z), "orient_type": "LOCAL"}
        return self._in_edit_mode(mesh_ops.duplicate_move, 0.1, TRANSFORM_OT_translate=away)

    def delete_a_part(self) -> Effect:
        before = as_trimesh([self.obj])
        self._in_edit_mode(mesh_ops.delete, 0.05, type="VERT")
        after = as_trimesh([self.obj])
        return Effect(removed=lambda points: trimesh.proximity.closest_point(after, points)[1] > 1e-5 * before.scale)

    def move_vertices(self) -> Effect:
        before = as_trimesh([self.obj])
        shift = self.random.normal(size=3) * 0.04 * before.scale
        proportional = {"use_proportional_edit": True, "proportional_size": 0.4 * before.scale}
        self._in_edit_mode(bpy.ops.transform.translate, 0.3, value=shift, **proportional)
        return _deformed(before, as_trimesh([self.obj]))

    def apply_transform(self) -> Effect:
        move = self._move_object()
        self._in_object_mode(object_ops.transform_apply)
        return move

    def move_object(self) -> Effect:
        move = self._move_object()
        self._step(bpy.ops.ed.undo_push)
        return move

    def set_origin(self) -> Effect:
        return self._in_object_mode(object_ops.origin_set, type="ORIGIN_GEOMETRY")

    def decimate(self) -> Effect:
        return self._apply("DECIMATE", ratio=0.5)

    def remesh(self) -> Effect:
        return self._apply("REMESH", voxel_size=self._voxel())

    def voxel_remesh(self) -> Effect:
        self._object_mode()
        self.obj.data.remesh_voxel_size = self._voxel()
        self.obj.data.use_remesh_preserve_attributes = bool(self.random.integers(2))
        return self._in_object_mode(object_ops.voxel_remesh)

    def convert_a_stack(self) -> Effect:
        self._object_mode()
        before, bend = as_trimesh([self.obj]), self.obj.modifiers.new("Bend", "SIMPLE_DEFORM")
        bend.deform_method, bend.angle = self.random.choice(["BEND", "TWIST"]), self.random.uniform(-1, 1)
        bend.deform_axis = self.random.choice(list("XYZ"))
        stages = [as_trimesh([self.obj], shown=True)]
        kinds: dict[str, dict[str, float]] = {
            "REMESH": {"voxel_size": self._voxel()},
            "DECIMATE": {"ratio": 0.6},
            "WELD": {"merge_threshold": 1e-4 * self.size},
            "TRIANGULATE": {},
        }
        # In this order, as Decimate can hang on what Weld and Triangulate leave.
        for kind in (kind for kind in kinds if self.random.random() < 0.3):
            self._add(kind, **kinds[kind])
            stages.append(as_trimesh([self.obj], shown=True))
        self._in_object_mode(object_ops.convert, target="MESH")
        return _deformed(before, *(each for each in stages if len(each.vertices) == len(before.vertices)))

    def swap_data(self) -> Effect:
        """As a reimporter does: renumbered, perhaps in loose triangles, and perhaps in the world's space."""
        self._object_mode()
        old, mesh = self.obj.data, as_trimesh([self.obj])
        if self.random.integers(2):
            self.obj.matrix_world = Matrix()
        else:
            mesh.apply_transform(np.linalg.inv(self.obj.matrix_world))
        if len(mesh.faces) < 3000 and self.random.integers(2):
            mesh.unmerge_vertices()
        order, new = self.random.permutation(len(mesh.vertices)), bpy.data.meshes.new("Imported")
        new.from_pydata(mesh.vertices[order].tolist(), [], np.argsort(order)[mesh.faces].tolist())
        self.obj.data = new
        if self.random.integers(2):
            bpy.data.meshes.remove(old)
        self._step(bpy.ops.ed.undo_push)
        return Effect()

    def separate_and_join(self) -> Effect:
        self._in_edit_mode(mesh_ops.separate, 0.4, type="SELECTED")
        self._object_mode()
        bpy.context.view_layer.objects.active = self.random.choice(list(bpy.context.selected_objects))
        return self._in_object_mode(object_ops.join)

    def join_into_another(self) -> Effect:
        self._object_mode()
        edited, corner = self.obj, as_trimesh([self.obj]).bounds[1]
        mesh_ops.primitive_cube_add(size=0.05 * max(edited.dimensions), location=corner, rotation=(0.3, 0.2, 1))
        edited.select_set(True)
        return self._in_object_mode(object_ops.join)

    def reopen(self) -> Effect:
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "soak.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "soak.blend"))
        return Effect()

    def without_the_add_on(self) -> Effect:
        self._object_mode()
        softness.unregister()
        first = self.apply_transform() if self.random.integers(2) else Effect()
        getattr(self, self.random.choice(["remesh", "voxel_remesh", "decimate", "swap_data", "subdivide"]))()
        self._object_mode()
        self.reopen()
        softness.register()
        return Effect(first.move, unwatched=True)

    def _step(self, operator: Any, **options: Any) -> None:
        """With an undo step, as from the window."""
        if operator.idname() == "ED_OT_undo_push":
            operator()
        elif operator("EXEC_DEFAULT", True, **options) != {"FINISHED"}:
            return
        self.undo_steps += 1

    def _voxel(self) -> float:
        area = as_trimesh([self.obj]).area / np.prod(self.obj.scale) ** (2 / 3)
        return float(np.sqrt(area / self.random.uniform(1500, 4000)))

    def _move_object(self) -> Effect:
        self._object_mode()
        before, size = np.array(self.obj.matrix_world), max(self.obj.dimensions)
        self.obj.location = self.random.normal(size=3) * size
        if self.random.integers(2):
            self.obj.rotation_mode, self.obj.rotation_euler = "XYZ", Euler((0, 0, self.random.uniform(-3, 3)))
            self.obj.scale *= self.random.uniform(0.7, 1.4)
        bpy.context.view_layer.update()
        matrix = np.array(self.obj.matrix_world) @ np.linalg.inv(before)
        return Effect(lambda points: trimesh.transform_points(points, matrix))

    def _object_mode(self) -> None:
        if self.obj.mode != "OBJECT":
            self._step(object_ops.mode_set, mode="OBJECT")

    def _in_object_mode(self, operator: Any, **options: Any) -> Effect:
        self._object_mode()
        self._step(operator, **options)
        return Effect()

    def _in_edit_mode(self, operator: Any, share: float = 1, **options: Any) -> Effect:
        """On that share of the vertices, at one side."""
        if self.obj.mode != "EDIT":
            self._step(object_ops.mode_set, mode="EDIT")
        mesh_ops.select_all(action="SELECT" if share == 1 else "DESELECT")
        if share < 1:
            edited = bmesh.from_edit_mesh(self.obj.data)
            heights = np.array([vertex.co for vertex in edited.verts]) @ self.random.normal(size=3)
            for vertex, chosen in zip(edited.verts, heights <= np.quantile(heights, share), strict=True):
                vertex.select = bool(chosen)
            edited.select_flush(True)
        self._step(bpy.ops.ed.undo_push)
        if operator.idname() != "MESH_OT_separate" or self.obj.data.total_face_sel:
            self._step(operator, **options)
        return Effect()

    def _add(self, kind: str, **settings: float) -> str:
        modifier = self.obj.modifiers.new(kind, kind)
        for name, value in settings.items():
            setattr(modifier, name, value)
        return str(modifier.name)

    def _apply(self, kind: str, **settings: float) -> Effect:
        self._object_mode()
        return self._in_object_mode(object_ops.modifier_apply, modifier=self._add(kind, **settings))


EDITS = [name for name, value in vars(Editor).items() if callable(value) and not name.startswith("_")]


def _deformed(before: trimesh.Trimesh, *after: trimesh.Trimesh) -> Effect:
    """A quad that has been twisted has no one surface, so any of the ways in which it has been split may count."""

    def moved(points: Points, split_as: trimesh.Trimesh = before) -> Points:
        flat = trimesh.Trimesh(before.vertices, split_as.faces, process=False)
        shifts = after[0].vertices - before.vertices
        gaps, nearest = before.kdtree.query(points)
        is_loose = (gaps < 1e-6 * before.scale) & ~before.referenced_vertices[nearest]  # Its way is not the surface's.
        return np.asarray(points + np.where(is_loose[:, None], shifts[nearest], blend_at(flat, points, shifts)))

    def slack(points: Points) -> np.ndarray:
        return np.asarray(np.linalg.norm([moved(points, each) - moved(points) for each in after], axis=2).max(axis=0))

    return Effect(moved, slack)


def _unshared(mesh: Mesh) -> Mesh:
    """Validating writes into arrays that the mesh shares with its copies and undo steps."""
    edited = bmesh.new()
    edited.from_mesh(mesh)
    edited.to_mesh(mesh)
    edited.free()
    return mesh
