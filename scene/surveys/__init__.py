"""Surveys and raters' ranked points in the scene."""
