"""Surveys and raters' point rankings in the scene."""
