"""Lets the tests here import the modules in Inputs."""

# ruff: noqa: F821 (lit defines `config`)
import os
from pathlib import Path

config.environment["PYTHONPATH"] += os.pathsep + str(Path(__file__).resolve().parent / "Inputs")
