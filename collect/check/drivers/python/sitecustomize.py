"""Makes every Python process of one side import that side's copy of the project, and report what it loaded.

Python runs this file at start-up because its folder leads PYTHONPATH. The user's environment supplies the dependencies,
but there the project itself is either a pointer into the user's checkout (an editable install) or a copy of it.
"""

from __future__ import annotations

import atexit
import csv
import json
import os
import re
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from urllib.parse import unquote

SIDE = json.loads(os.environ["BENCHPUB_PYTHON"])
# The user's checkout, or any side's copy of it.
ANY_COPY = re.compile(SIDE["any_copy"])
INSTALLED = re.compile(r"[/\\](site|dist)-packages([/\\]|$)")


def redirect(path: str) -> str:
    real = os.path.realpath(path)
    match = ANY_COPY.match(real)
    if not match or INSTALLED.search(real) or real.startswith(os.path.realpath(sys.base_prefix) + os.sep):
        return path
    return str(SIDE["root"]) + real[match.end() :]


def redirect_editable_installs() -> None:
    sys.path[:] = [redirect(entry) if entry else entry for entry in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools maps packages to folders
            for package, folder in getattr(module, "MAPPING", {}).items():
                module.MAPPING[package] = redirect(folder)
    # Other build back ends put an import hook ahead of the search path.
    sys.meta_path.sort(key=lambda finder: "editable" in getattr(finder, "__module__", ""))


def source_roots(folder: str, distribution: str) -> list[str]:
    """Returns where the side has a distribution's packages, if it bears a project's name or came from the checkout."""
    roots: list[str] = SIDE["projects"].get(re.sub(r"[._]+", "_", distribution.partition("-")[0].lower()), [])
    origin = os.path.join(folder, distribution, "direct_url.json")
    if roots or not os.path.exists(origin):
        return roots
    with open(origin, encoding="utf-8") as file:
        source = unquote(json.load(file)["url"].partition("file://")[2])
    if not os.path.isdir(source) or redirect(source) == source:
        return []
    return [os.path.join(redirect(source), "src"), redirect(source)]


def shadow_installed_copies() -> set[str]:
    """Puts the side's sources ahead of each installed copy of one of its projects, and returns the copies' files."""
    files: set[str] = set()
    for folder in [entry for entry in sys.path if INSTALLED.search(entry) and os.path.isdir(entry)]:
        for entry in os.listdir(folder):
            roots = source_roots(folder, entry) if entry.endswith(".dist-info") else None
            if not roots:
                continue
            sys.path[:0] = roots
            record = os.path.join(folder, entry, "RECORD")
            if os.path.exists(record):
                with open(record, encoding="utf-8", newline="") as rows:
                    names = [row[0] for row in csv.reader(rows) if row and "editable" not in row[0]]
                files.update(os.path.join(folder, os.path.normpath(name)) for name in names)
    return files


def report_loaded(copies: set[str]) -> None:
    lines = []
    for module in list(sys.modules.values()):
        # A plain getattr would make a lazy module load.
        file = object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, type(sys)) else None
        if isinstance(file, str):
            lines.append(("!" if file in copies else "") + file + "\n")
    with open(os.environ["BENCHPUB_LOADED"], "a", encoding="utf-8", errors="replace") as loaded:
        loaded.write("".join(lines))


def run_shadowed_sitecustomize() -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


redirect_editable_installs()
installed_copies = shadow_installed_copies()
if "BENCHPUB_LOADED" in os.environ:
    atexit.register(report_loaded, installed_copies)
run_shadowed_sitecustomize()
