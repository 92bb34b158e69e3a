"""The sidebar's panels for using maps."""

from bpy.types import Context, Panel

from ..scene.effects.modifiers import JIGGLE
from ..scene.maps.effects import effects_on
from ..scene.maps.maps import shows_map_colours
from ..scene.maps.material import wears_map
from .widgets import Folded, InSidebar, paragraph


class SOFTNESS_PT_use(InSidebar, Panel):
    bl_label = "Use"

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        row = column.row(align=True)
        row.operator("softness.add_squash", icon="MOD_SOFT")
        row.operator("softness.add_jiggle", icon="FORCE_HARMONIC")
        column.operator("softness.press", icon="VIEW_PAN")
        column.operator("softness.export_assets", icon="EXPORT")
        if context.active_object and effects_on(context.active_object, JIGGLE):
            row = self.layout.row(align=True)
            row.operator("object.simulation_nodes_cache_bake", text="Bake Jiggle").selected = True
            row.operator("object.simulation_nodes_cache_delete", text="", icon="TRASH").selected = True


class SOFTNESS_PT_more_uses(Folded, Panel):
    bl_label = "More"
    bl_parent_id = "SOFTNESS_PT_use"

    def draw(self, context: Context) -> None:
        column, active = self.layout.column(), context.active_object
        worn = active and wears_map(active)
        coloured = active and active.type == "MESH" and shows_map_colours(active.data)
        row = column.row(align=True)
        row.operator("softness.add_simulation", text="Cloth").kind = "CLOTH"
        row.operator("softness.add_simulation", text="Soft Body").kind = "SOFT_BODY"
        column.operator("softness.make_vertex_groups", icon="GROUP_VERTEX")
        column.operator("softness.restore_materials" if worn else "softness.use_material", icon="MATERIAL")
        column.operator(f"softness.{'restore' if coloured else 'use'}_vertex_colors", icon="GROUP_VCOL")
        column = self.layout.column(align=True)
        column.operator("softness.make_lods", text="Make LODs...")
        column.operator("softness.lightest_mesh", text="Lightest Mesh Within...")
        if notes := context.scene.softness.lod_notes:
            paragraph(self.layout.box(), context, notes)


CLASSES = [SOFTNESS_PT_use, SOFTNESS_PT_more_uses]
