"""Taking absolute paths out of a binary FBX file. Blender's exporter has no option to leave them out."""

import re
import struct

_NODE = struct.Struct("<IIIB")  # where it ends, its properties' number and size, and its name's size
_NUMBER = struct.Struct("<I")
_HEADER_SIZE, _FOOTER_ID_SIZE, _FOOTER_END_SIZE = 27, 20, 140
# Nodes, and entries of a property list, whose last string is a file's path.
_PATHS = {b"FileName", b"Filename", b"Path"}
_DOCUMENTS = {b"Original|ApplicationNativeFile", b"Original|FileName", b"DocumentUrl", b"SrcDocumentUrl"}


def without_paths(fbx: bytes) -> bytes:
    """The FBX with no absolute paths. `fbx` is from Blender, with its textures inside.

    They keep their paths from the file's own folder.
    """
    out = bytearray(fbx[:_HEADER_SIZE])
    end = _copy_nodes(fbx, _HEADER_SIZE, len(fbx), out)
    out += fbx[end : end + _FOOTER_ID_SIZE]
    return bytes(out + bytes(16 - len(out) % 16) + fbx[-_FOOTER_END_SIZE:])


def _copy_nodes(fbx: bytes, at: int, limit: int, out: bytearray) -> int:
    """Returns where their list ends. Nodes say where in the file they end, so a shorter string moves them all."""
    while at < limit:
        end, count, size, name_size = _NODE.unpack_from(fbx, at)
        start, at = len(out), at + _NODE.size
        out += bytes(_NODE.size)
        if not end:
            break
        name, at = fbx[at : at + name_size], at + name_size
        properties = _cleaned(name, fbx[at : at + size])
        out += name + properties
        at = _copy_nodes(fbx, at + size, end, out)
        _NODE.pack_into(out, start, len(out), count, len(properties), name_size)
    return at


def _cleaned(name: bytes, properties: bytes) -> bytes:
    if name != b"P" and name not in _PATHS:
        return properties
    strings, at = [], 0
    while properties[at : at + 1] == b"S":
        start = at + 1 + _NUMBER.size
        at = start + _NUMBER.unpack_from(properties, at + 1)[0]
        strings.append(properties[start:at])
    if (key := strings[0] if name == b"P" else name) in _DOCUMENTS:
        strings[-1] = b""
    elif key in _PATHS:
        strings[-1] = b"/".join(re.split(rb"[/\\]", strings[-1])[-2:])
    return b"".join(b"S" + _NUMBER.pack(len(each)) + each for each in strings) + properties[at:]
