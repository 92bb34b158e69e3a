"""Slow work in a subprocess, with progress and cancel. Nothing here needs bpy, so the command can start jobs too."""
