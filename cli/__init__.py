"""The same tasks from a shell: `softness` after pip, and `blender -c softness` with the extension."""

_commands: list[object] = []


def _run_in_blender(arguments: list[str]) -> int:
    from .main import main

    return main(arguments)


def register() -> None:
    import bpy

    _commands.append(bpy.utils.register_cli_command("softness", _run_in_blender))


def unregister() -> None:
    import bpy

    bpy.utils.unregister_cli_command(_commands.pop())
