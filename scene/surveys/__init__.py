"""Surveys and raters' rankings in the scene."""
