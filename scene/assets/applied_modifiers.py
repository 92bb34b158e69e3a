"""Applying an object's modifiers, which Blender will not do to a mesh with shape keys."""

from bpy.types import Context, Mesh, Object

from ...core.arrays import Floats
from ...core.errors import SoftnessError
from ..blender.meshes import as_shown, modified_copy, positions_of


def apply_all_but_armatures(context: Context, obj: Object) -> None:
    """Give the object a mesh of its own with those modifiers applied, and its shape keys kept."""
    obj.data = obj.data.copy()
    rigs = {each: each.show_viewport for each in obj.modifiers if each.type == "ARMATURE"}
    if not (others := [each for each in obj.modifiers if each not in rigs]):
        return
    for rig in rigs:
        rig.show_viewport = False
    if obj.data.shape_keys:
        _apply_to_each_key(context, obj)
    else:
        obj.data = modified_copy(context, obj)
    for rig, shown in rigs.items():
        rig.show_viewport = shown
    for modifier in others:
        obj.modifiers.remove(modifier)


def _apply_to_each_key(context: Context, obj: Object) -> None:
    keyed: Mesh = obj.data
    keys, forms = keyed.shape_keys.key_blocks, list[Floats]()
    muted = [key.mute for key in keys]
    obj.show_only_shape_key = True
    for index, key in reversed(list(enumerate(keys))):
        obj.active_shape_key_index, key.mute = index, False
        with as_shown(obj, context.evaluated_depsgraph_get()) as shown:
            forms.insert(0, positions_of(shown))
    if uneven := [key.name for key, form in zip(keys, forms, strict=True) if len(form) != len(forms[0])]:
        raise SoftnessError(
            f'The modifiers of {obj.name} give its shape key "{uneven[0]}" another number of vertices.'
            " Remove the key or the modifier"
        )
    obj.data, obj.show_only_shape_key = modified_copy(context, obj), False
    obj.shape_key_clear()
    for key, form, mute in zip(keys, forms, muted, strict=True):
        made = obj.shape_key_add(name=key.name, from_mix=False)
        made.data.foreach_set("co", form.astype("f").ravel())
        made.slider_min, made.slider_max, made.value, made.mute = key.slider_min, key.slider_max, key.value, mute
    for key, made in zip(keys, made_keys := obj.data.shape_keys.key_blocks, strict=True):
        made.relative_key = made_keys[key.relative_key.name]
    if animation := keyed.shape_keys.animation_data:
        made_animation = obj.data.shape_keys.animation_data_create()
        made_animation.action = animation.action
        if animation.action and hasattr(animation, "action_slot"):  # Blender 4.4 and later
            made_animation.action_slot = animation.action_slot
        for driver in animation.drivers:
            made_animation.drivers.from_existing(src_driver=driver)
