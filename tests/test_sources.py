import ast

from support import ROOT

from vcgibbs import sources


def test_every_import_that_python_parses_is_a_dependency():
    paths = [path for path in (ROOT / "src").rglob("*.py") if path.name != "__init__.py"]
    modules = {
        ".".join(path.relative_to(ROOT / "src").with_suffix("").parts): path for path in paths
    }
    for module, path in modules.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                named |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        assert named & set(modules) <= set(sources.dependencies(module)), module


def test_a_fingerprint_follows_every_form_of_import_and_nothing_else(tmp_path, monkeypatch):
    (tmp_path / "vcgibbs").mkdir()
    texts = {
        "a": "from vcgibbs import (\n    b,  # (first)\n    c as other,\n)",
        "b": "def late():\n    import vcgibbs.d as d",
        "c": "from vcgibbs.a import name",
        "d": "x = 1",
        "e": "import vcgibbs.a",
    }
    for name, text in texts.items():
        (tmp_path / f"vcgibbs/{name}.py").write_text(text)
    monkeypatch.setattr(sources, "_ROOT", tmp_path)
    assert sources.dependencies("vcgibbs.a") == [f"vcgibbs.{name}" for name in "abcd"]
    uncached = sources.fingerprint.__wrapped__
    before = uncached("vcgibbs.a")
    (tmp_path / "vcgibbs/e.py").write_text("x = 2")
    assert uncached("vcgibbs.a") == before
    (tmp_path / "vcgibbs/d.py").write_text("x = 2")
    assert uncached("vcgibbs.a") != before
