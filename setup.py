"""The repository's root is the package, which pyproject.toml cannot search."""

from setuptools import find_packages, setup

setup(packages=["softness", *(f"softness.{name}" for name in find_packages())])
