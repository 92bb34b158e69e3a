"""All that the field needs to know of a shape: its things, their probes and the cues at each. No weights of ours."""

import threading
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats, Ints, dot, members_of
from ...geometry.appearance import LOOKS, Appearance
from ...geometry.connectivity import coarsened, loose_parts
from ...geometry.rays import RayCaster
from ...geometry.surface import Surface
from ...jobs.progress import SILENT, Progress
from ...parallel import at_once, in_parallel
from ..cloud import Cloud, Probes
from ..cues.encoder import Encoder, encoder_in
from ..cues.form import form_of
from ..cues.heading import own_frame
from ..cues.looks import Looks, encoded_views, looks_of
from ..cues.names import SORTS, sorts_in, telling_name
from ..cues.shading import Shading
from ..cues.things import things_of
from ..cues.weights import encoder_file

PROBES, _FEWEST_PROBES = 1536, 768
# A mesh with more triangles is measured on a coarser copy. Its cells are still far finer than the probes.
MOST_TRIANGLES, CELLS_ALONG = 600_000, 300
# How far apart, in radii, black and white count in a blend, and two materials.
_COLOURS_APART, _MATERIALS_APART = 0.4, 2.0
_INSIDE_A_CORNER = 0.1 + 0.7 * np.eye(3)
_loading = threading.Lock()  # Shapes that are analysed side by side fetch and load the encoder once.


@dataclass(frozen=True, eq=False)
class Thing:
    """The probes of one thing, and the cues at each."""

    probes: Probes  # about its centre, in its radii. Their parts are segments: one material on one loose part
    centre: Floats
    radius: float
    frame: Floats  # (3, 3): its own axes, as rows
    form: Floats  # (N, FEATURE_COUNT)
    loose_parts: Ints  # (N,)
    materials: Ints  # (N,): equal for one material, and 0 where there is none
    channels: Floats  # (N, CHANNELS)
    slots: Ints  # (N,): rows of `names`
    names: list[list[str]]  # of an object, its material and that one's images
    looks: Looks | None


@dataclass(frozen=True, eq=False)
class Analysis:
    """A shape's things. The cloud has all their probes, thing after thing."""

    things: list[Thing]
    cues: tuple[str, ...]
    cloud: Cloud
    twins: Ints  # by probe: equal on segments of one size, shape, material and sort of name


def analyse(surface: Surface, progress: Progress = SILENT, count: int = PROBES, seed: int = 0) -> Analysis:
    """Find the surface's things, put up to `count` probes on each, and read every cue that is turned on."""
    appearance = surface.appearance or Appearance.bare(len(surface.triangles))
    surface.check_has_area()
    segmented = _Segmented(Surface(surface.vertices, surface.triangles), Shading(appearance))
    with _loading:
        encoder = encoder_in(encoder_file(progress)) if LOOKS in appearance.cues else None
    face_things = things_of(segmented.surface, segmented.face_parts, segmented.face_objects)
    by_thing = [faces for faces in members_of(face_things) if segmented.surface.face_areas[faces].any()]
    count = min(count, max(2 * count // len(by_thing), _FEWEST_PROBES))
    things = in_parallel(lambda faces: segmented.thing(faces, count, seed, encoder), by_thing, progress.report)
    cloud = segmented.cloud(things)
    return Analysis(things, appearance.cues, cloud, segmented.twins(things, cloud.probes.parts))


class _Segmented:
    """A surface that is light enough to probe, with the loose part, material and segment of each triangle."""

    def __init__(self, surface: Surface, shading: Shading) -> None:
        self._shading, self._merged = shading, None
        self._own_faces: Ints = np.arange(len(surface.triangles))
        if len(surface.triangles) > MOST_TRIANGLES:
            surface, self._merged, self._own_faces = coarsened(surface, CELLS_ALONG)
            surface.check_has_area()
        self.surface, self._face_slots = surface, shading.face_slots[self._own_faces]
        self.face_parts = loose_parts(surface)[surface.triangles[:, 0]]
        self.face_objects = np.array([owner for owner, _ in shading.slots])[self._face_slots]
        identities = ["", *(material.identity for _, material in shading.slots)]
        self._face_materials = np.unique(identities, return_inverse=True)[1][1:][self._face_slots]
        keys = self.face_parts.astype(np.int64) * len(shading.slots) + self._face_slots
        # Numbered by their first triangles, as the numbers of loose parts change when the shape is turned.
        _, firsts, segments = np.unique(keys, return_index=True, return_inverse=True)
        self._face_segments = np.argsort(np.argsort(firsts))[segments]

    def thing(self, faces: Ints, count: int, seed: int, encoder: Encoder | None) -> Thing:
        """The thing that those triangles make, as though it stood alone."""
        is_used = np.bincount(self.surface.triangles[faces].ravel(), minlength=len(self.surface.vertices)) > 0
        surface = self.surface if is_used.all() and len(faces) == len(self.face_parts) else self.surface.part(faces)[0]
        frame = own_frame(surface)
        rays = RayCaster(surface := Surface(surface.vertices @ frame.T, surface.triangles))

        def shade(own: Ints, weights: Floats) -> Floats:
            return self._shading(self._own_faces[faces[own]], weights)

        pictured, form = at_once(
            lambda: encoder and encoded_views(surface, rays, shade, encoder),
            lambda: form_of(surface, rays, self.face_parts[faces], self._face_segments[faces], count, seed),
        )
        features, probes, centre, radius = form
        places, probed = centre + radius * probes.positions, faces[probes.faces]
        used, slots = np.unique(self._face_slots[probed], return_inverse=True)
        return Thing(
            Probes(
                probes.positions @ frame, probes.normals @ frame, probed, self._face_segments[probed], probes.shares
            ),
            centre @ frame,
            radius,
            frame,
            features,
            probes.parts,
            self._face_materials[probed],
            shade(probes.faces, _barycentric(surface, probes.faces, places)),
            slots,
            [self._names(slot) for slot in used],
            looks_of(*pictured, rays, places) if pictured else None,
        )

    def cloud(self, things: list[Thing]) -> Cloud:
        """The things' probes together, in the whole shape's space."""
        places = np.concatenate([thing.centre + thing.radius * thing.probes.positions for thing in things])
        shares = np.concatenate([thing.radius**2 * thing.probes.shares for thing in things])
        shares /= shares.sum()
        centre = shares @ places
        radius = float(np.sqrt(shares @ ((places - centre) ** 2).sum(axis=1)))
        normals = np.concatenate([thing.probes.normals for thing in things])
        faces = np.concatenate([thing.probes.faces for thing in things])
        probes = Probes((places - centre) / radius, normals, faces, self._face_segments[faces], shares)

        # A vertex on a border goes with its largest triangle, and a loose one with its nearest neighbour.
        by_area, corners = np.argsort(self.surface.face_areas, kind="stable"), np.full(len(self.surface.vertices), -1)
        corners[self.surface.triangles[by_area].ravel()] = (3 * by_area[:, None] + np.arange(3)).ravel()
        if (loose := corners < 0).any():
            corners[loose] = corners[~loose][
                KDTree(self.surface.vertices[~loose]).query(self.surface.vertices[loose])[1]
            ]
        vertex_faces = corners // 3
        at_vertices = self._shading(self._own_faces[vertex_faces], _INSIDE_A_CORNER[corners % 3])
        tints = self._tints(
            np.r_[faces, vertex_faces], np.concatenate([*(each.channels for each in things), at_vertices])
        )
        tints[:, :3] *= np.median([thing.radius for thing in things]) / radius
        tints = tints[:, np.ptp(tints, axis=0) > 0]
        segments = self._face_segments[vertex_faces]
        return Cloud(probes, centre, radius, self.surface, segments, self._merged, *np.split(tints, [len(faces)]))

    def twins(self, things: list[Thing], segments: Ints) -> Ints:
        """For probes on those segments, a number that congruent and mirrored ones share."""
        areas, centres, of_face = self.surface.face_areas, self.surface.face_centres, self._face_segments
        totals = np.bincount(of_face, areas) + 1e-300
        middles = np.column_stack([np.bincount(of_face, areas * axis) for axis in centres.T]) / totals[:, None]
        # Exact for triangles, and so the same after subdividing them.
        corners = sum(((self.surface.vertices[each] - centres) ** 2).sum(axis=1) for each in self.surface.triangles.T)
        gyration = (
            np.bincount(of_face, areas * (((centres - middles[of_face]) ** 2).sum(axis=1) + corners / 12)) / totals
        )
        colours = np.sqrt(np.concatenate([thing.channels[:, :3] for thing in things]))
        mean_colours = [np.bincount(segments, each)[segments] / np.bincount(segments)[segments] for each in colours.T]
        named = [
            (np.array([sorts_in(row[0]) for row in each.names]) @ np.arange(1, 1 + len(SORTS)) ** 2)[each.slots]
            for each in things
        ]
        twins = np.concatenate([thing.materials for thing in things])
        for values in (
            np.concatenate(named),
            *np.log([totals[segments], gyration[segments]]) / 0.01,
            *np.array(mean_colours) / 0.1,
        ):
            order = np.lexsort((values, twins))
            twins[order] = np.cumsum(np.r_[0, (np.diff(twins[order]) != 0) | (np.abs(np.diff(values[order])) > 1)])
        return twins

    def _tints(self, faces: Ints, channels: Floats) -> Floats:
        return np.c_[_COLOURS_APART * np.sqrt(channels[:, :3]), _MATERIALS_APART * self._face_materials[faces]]

    def _names(self, slot: int) -> list[str]:
        owner, material = self._shading.slots[slot]
        return [telling_name(self._shading.appearance.objects[owner].names), material.name, material.image_names]


def _barycentric(surface: Surface, faces: Ints, positions: Floats) -> Floats:
    corners = surface.vertices[surface.triangles[faces]] - positions[:, None]
    opposite = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))
    areas = np.abs(dot(opposite, surface.face_normals[faces][:, None])) + 1e-300
    return areas / areas.sum(axis=1, keepdims=True)
