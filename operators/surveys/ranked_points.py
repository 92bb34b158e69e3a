"""Recording a rater's ranked points, and scoring the map against them."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Context, Operator

from ...core.errors import SoftnessError, count_of
from ...core.maps.display import SCORE
from ...core.measures.evaluation import ndcg_of_ranks
from ...scene.blender.attributes import read_own
from ...scene.blender.meshes import outside_edit_mode, selected_vertices
from ...scene.shapes.groups import Group
from ...scene.shapes.reading import refresh
from ...scene.shapes.selected import one_selected_group
from ...scene.surveys.ranked_points import add_ranked_points, ranked_points_of, remove_ranked_points
from ..framework import needs
from ..framework.base import Action
from ..maps.with_map import WithMap


class SOFTNESS_OT_rank_points(Action, Operator):
    bl_label = "Next Softest"
    bl_description = "Give the selected vertices the rater's next rank, starting from the softest. Several at once tie"
    requires = [needs.rater, needs.vertices]

    def act(self, context: Context) -> Sequence[str]:
        group, edited = one_selected_group(context), {obj.data for obj in context.objects_in_mode}
        with outside_edit_mode(context):
            chosen = {mesh: np.flatnonzero(selected_vertices(mesh)) for mesh in group.meshes if mesh in edited}
            return [f"Rank {add_ranked_points(group, context.scene.softness.visitor.strip(), chosen)}"]


class SOFTNESS_OT_clear_point_ranking(Action, Operator):
    bl_label = "Clear This Rater's Ranking"
    bl_description = "Delete the named rater's ranked points on the selected shape"
    requires = [needs.rater, needs.selection]

    def act(self, context: Context) -> Sequence[str]:
        remove_ranked_points(one_selected_group(context), context.scene.softness.visitor.strip())
        return []


class SOFTNESS_OT_score_rankings(WithMap, Operator):
    bl_label = "Score"
    bl_description = "Score the selected shapes' maps against each rater's ranked points, by NDCG: 1 is the same order"

    def groups(self, context: Context) -> list[Group]:
        refresh(selected := super().groups(context))
        if not (groups := [group for group in selected if ranked_points_of(group)]):
            raise SoftnessError("Nobody has ranked points on the selected shapes")
        return groups

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        lines = []
        for group in groups:
            scored = {mesh: read_own(mesh, SCORE) for mesh in group.meshes if mesh.vertices}
            for rater, points in ranked_points_of(group).items():
                scores = [point.spot.among(scored[obj.data]) for obj, point in points]
                ndcg = ndcg_of_ranks(np.array([point.rank for _, point in points]), np.array(scores))
                if ndcg is None:
                    lines.append(f"{group.name}, {rater}: needs two ranks or more")
                else:
                    lines.append(f"{group.name}, {rater}: NDCG {ndcg:.3f} on {count_of(len(points), 'point')}")
        context.scene.softness.ndcg_notes = "\n".join(lines)
        return ["; ".join(lines)]
