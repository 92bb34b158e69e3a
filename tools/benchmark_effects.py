"""How many frames a second Squash and Jiggle are evaluated at, on a cushion of 50,000 vertices and a coarse one."""

import time

import bpy

import softness

FRAMES = 48


def main() -> None:
    softness.register()
    for cuts, effect in ((90, "squash"), (0, "squash"), (90, "jiggle")):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.25)
        ball = bpy.context.object
        bpy.ops.mesh.primitive_cube_add(scale=(1, 0.6, 0.3))
        cushion = bpy.context.object
        if cuts:
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.mesh.subdivide(number_cuts=cuts)
            bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.softness.set_softness(value=0.9)
        moved = ball if effect == "squash" else cushion
        for frame, place in ((1, (-0.5, 0, 0.5)), (FRAMES, (0.5, 0, 0.35))):
            moved.location = place
            moved.keyframe_insert("location", frame=frame)
        bpy.ops.softness.add_squash(collider=ball.name) if effect == "squash" else bpy.ops.softness.add_jiggle()
        bpy.context.scene.frame_set(1)
        start = time.perf_counter()
        for frame in range(2, FRAMES + 2):
            bpy.context.scene.frame_set(frame)
        speed, shown = FRAMES / (time.perf_counter() - start), cushion.evaluated_get(bpy.context.view_layer.depsgraph)
        print(
            f"{effect}: {len(cushion.data.vertices):,} to {len(shown.data.vertices):,} vertices, {speed:.0f} a second"
        )
    softness.unregister()


if __name__ == "__main__":
    main()
