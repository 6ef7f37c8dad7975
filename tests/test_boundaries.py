import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_only_the_store_knows_its_backend_and_its_rows():
    sources = [path for top in ("ghapp", "workers") for path in (ROOT / top).rglob("*.py")]
    rows = r"ghapp\.store\.(tables(?! import MIN_PREFIX_LENGTH\n)|stated|revisions)\b|backend import .*\bRow\b"
    reaching = re.compile(rf"(?<!ghapp\.store)\.backend\b|{rows}")
    outside = [path for path in sources if path.parent != ROOT / "ghapp/store"]
    assert len(outside) < len(sources)
    assert [path.relative_to(ROOT) for path in outside if reaching.search(path.read_text("utf-8"))] == []
