"""Reading materials. What the measure sees of one is compared with what Cycles bakes of it."""

import bpy
import numpy as np
import pytest
from PIL import Image

from softness.core.geometry.appearance import ALPHA, CUES, METALLIC, ROUGHNESS, SHEEN, TRANSMISSION
from softness.core.measures.cues.shading import Shading
from softness.scene.shapes.groups import all_groups
from softness.scene.shapes.reading import read_shapes

QUARTERS = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [220, 220, 90]]], np.uint8)


class Tree:
    def __init__(self, tree):
        self.tree = tree

    def add(self, kind, inputs=(), **settings):
        """A node. Each of its `inputs` gets a value, or a link from a socket."""
        node = self.tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in dict(inputs).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node.outputs

    def show(self, shader):
        self.add("OutputMaterial", {"Surface": shader[0]})

    def show_colour(self, colour):
        self.show(self.add("BsdfPrincipled", {"Base Color": colour, "Specular IOR Level": 0}))


@pytest.fixture
def tree():
    """The empty node tree of a grid's material."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=7, y_subdivisions=7)
    material = bpy.data.materials.new("Material")
    if not material.node_tree:
        material.use_nodes = True
    material.node_tree.nodes.clear()
    bpy.context.object.data.materials.append(material)
    return Tree(material.node_tree)


def image_at(path, side=64):
    Image.fromarray(QUARTERS).resize((side, side), Image.Resampling.NEAREST).save(path)
    return bpy.data.images.load(str(path))


def seen():
    """(T, 3, CHANNELS), just inside each corner."""
    surface = read_shapes(bpy.context, all_groups(bpy.context), CUES)[0].surface
    faces = np.repeat(np.arange(len(surface.triangles)), 3)
    return Shading(surface.appearance)(faces, np.tile(0.01 + 0.97 * np.eye(3), (len(faces) // 3, 1))).reshape(-1, 3, 8)


def baked():
    mesh, scene = bpy.context.object.data, bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    mesh.color_attributes.active_color = mesh.color_attributes.new("Baked", "FLOAT_COLOR", "CORNER")
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"}, target="VERTEX_COLORS")
    colours = np.array([each.color for each in mesh.color_attributes["Baked"].data])
    return colours[[[*each.loops] for each in mesh.loop_triangles]][..., :3]


def texture(tree, image, **inputs):
    return tree.add(
        "TexImage", inputs, image=image, interpolation="Closest", extension="REPEAT" if inputs else "EXTEND"
    )


def mapped(tree, image):
    place = {
        "Vector": tree.add("TexCoord")["UV"],
        "Scale": (2, 1, 1),
        "Location": (0.1, 0.2, 0),
        "Rotation": (0, 0, 0.5),
    }
    tree.show_colour(texture(tree, image, Vector=tree.add("Mapping", place)[0])[0])


def tinted(tree, image):
    inputs = {0: 0.8, 6: texture(tree, image)[0], 7: (0.5, 0.9, 0.2, 1)}
    tree.show_colour(tree.add("Mix", inputs, data_type="RGBA", blend_type="MULTIPLY")[2])


def ramped(tree, image):
    green = tree.add("SeparateColor", {0: texture(tree, image)[0]})[1]
    tree.show_colour(tree.add("ValToRGB", {0: tree.add("Math", {0: green, 1: 1.3}, operation="MULTIPLY")[0]})[0])


def mixed_shaders(tree, image):
    shaders = [tree.add("BsdfDiffuse", {"Color": colour})[0] for colour in ((0.8, 0.1, 0.1, 1), (0.1, 0.2, 0.7, 1))]
    tree.show(tree.add("MixShader", {0: texture(tree, image)[0], 1: shaders[0], 2: shaders[1]}))


def in_a_group_used_twice(tree, image):
    inner = Tree(bpy.data.node_groups.new("Invert", "ShaderNodeTree"))
    for side in ("INPUT", "OUTPUT"):
        inner.tree.interface.new_socket("Colour", in_out=side, socket_type="NodeSocketColor")
    inner.add("NodeGroupOutput", {0: inner.add("Invert", {0: 0.9, 1: inner.add("NodeGroupInput")[0]})[0]})
    once = tree.add("Group", {0: tree.add("NodeReroute", {0: texture(tree, image)[0]})[0]}, node_tree=inner.tree)
    muted = tree.add("Invert", {1: once[0]}, mute=True)
    tree.show_colour(tree.add("Group", {0: muted[0]}, node_tree=inner.tree)[0])


def by_vertex_colours(tree, _):
    colours = bpy.context.object.data.color_attributes.new("Dye", "FLOAT_COLOR", "POINT").data
    colours.foreach_set("color", np.random.default_rng(0).random(4 * len(colours)))
    tree.show_colour(tree.add("VertexColor", layer_name="Dye")[0])


@pytest.mark.parametrize("build", [mapped, tinted, ramped, mixed_shaders, in_a_group_used_twice, by_vertex_colours])
def test_base_colour_is_as_cycles_bakes_it(tree, build, tmp_path):
    build(tree, image_at(tmp_path / "quarters.png"))
    ours, theirs = seen()[..., :3], baked()
    assert np.ptp(theirs, axis=(0, 1)).max() > 0.2
    assert np.mean(np.abs(ours - theirs).max(axis=2) < 0.04) > 0.93


@pytest.mark.parametrize("way", ["packed", "8K", "EXR", "DDS", "sequence", "painted"])
def test_any_image_gives_its_colours(tree, way, tmp_path):
    image = image_at(tmp_path / "quarters.jpg", 8192) if way == "8K" else image_at(tmp_path / "quarters.png", 600)
    tree.show_colour(texture(tree, image_at(tmp_path / "plain.png"))[0])
    expected = seen()
    if way == "packed":
        image.pack()
        (tmp_path / "quarters.png").unlink()
    elif way == "EXR":
        bpy.context.scene.render.image_settings.file_format = "OPEN_EXR"
        image.save_render(str(tmp_path / "quarters.exr"))
        image = bpy.data.images.load(str(tmp_path / "quarters.exr"))
    elif way == "DDS":
        image = image_at(tmp_path / "quarters.dds")
    elif way == "sequence":
        image = image_at(tmp_path / "frame_0001.png")
        image.source = "SEQUENCE"
    elif way == "painted":
        pixels, image = image.pixels[:], bpy.data.images.new("Canvas", 600, 600)
        image.pixels = pixels
    tree.tree.nodes["Image Texture"].image, images = image, len(bpy.data.images)
    assert np.allclose(seen(), expected, atol=0.03)
    assert len(bpy.data.images) == images
    assert way != "8K" or not image.has_data  # Decoding it in Blender would freeze the window.


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:90])])
def test_a_missing_or_damaged_image_is_grey(tree, spoil, tmp_path):
    tree.show_colour(texture(tree, image_at(tmp_path / "quarters.png"))[0])
    spoil(tmp_path / "quarters.png")
    assert np.allclose(seen()[..., :3], 0.58, atol=0.01)


@pytest.mark.parametrize("packed", [False, True])
def test_each_udim_tile_is_read_where_it_lies(tree, packed, tmp_path):
    for number, colour in ((1001, "red"), (1002, "blue")):
        Image.new("RGB", (8, 8), colour).save(tmp_path / f"skin.{number}.png")
    bpy.ops.image.open(filepath=str(tmp_path / "skin.1001.png"), use_udim_detecting=True)
    if packed:
        bpy.data.images[0].pack()
    place = tree.add(
        "Mapping", {"Vector": tree.add("TexCoord")["UV"], "Scale": (1.9, 0.9, 1), "Location": (0.05, 0.05, 0)}
    )
    tree.show_colour(texture(tree, bpy.data.images[0], Vector=place[0])[0])
    assert np.allclose(seen()[..., :3], baked(), atol=0.04)
    assert 0.4 < seen()[..., 2].mean() < 0.6


def test_a_procedural_texture_gives_its_middle_colour(tree):
    noise = tree.add("TexNoise", {"Scale": 30})[0]
    tree.show_colour(tree.add("Mix", {0: noise, 6: (0.4, 0.2, 0, 1), 7: (0.2, 0.1, 0, 1)}, data_type="RGBA")[2])
    assert np.allclose(seen()[..., :3].mean(axis=(0, 1)), baked().mean(axis=(0, 1)), atol=0.02)


def test_the_other_channels_come_through_a_mix_with_transparency(tree):
    given = {"Roughness": 0.2, "Metallic": 0.9, "Transmission Weight": 0.3, "Sheen Weight": 0.6}
    shaders = {1: tree.add("BsdfPrincipled", given)[0], 2: tree.add("BsdfTransparent")[0]}
    tree.show(tree.add("MixShader", {0: 0.25, **shaders}))
    assert np.allclose(seen()[..., [ROUGHNESS, METALLIC, TRANSMISSION, SHEEN, ALPHA]], [*given.values(), 0.75])


def test_every_kind_of_node_can_be_read(tree):
    kinds = [name.removeprefix("ShaderNode") for name in dir(bpy.types) if name.startswith("ShaderNode")]
    mixed, tried = tree.add("BsdfDiffuse"), 0
    for kind in kinds:
        try:
            outputs = tree.add(kind)
        except RuntimeError:  # It is a base class, or for another kind of tree.
            continue
        for output in (each for each in outputs if each.enabled):
            tree.tree.nodes.remove(tree.tree.nodes.get("Material Output") or tree.add("RGB")[0].node)
            tree.show(tree.add("MixShader", {0: output, 1: output, 2: mixed[0]}))
            assert np.isfinite(seen()).all(), (kind, output.name)
            tried += 1
    assert tried > 150
