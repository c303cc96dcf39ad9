import runpy


def test_published_tables_are_those_of_the_committed_records(request):
    pages = runpy.run_path(request.config.rootpath / "results" / "publish.py")["pages"]()
    tables = {path: text for path, text in pages.items() if path.suffix == ".md"}
    assert len(tables) == 3
    for path, text in tables.items():
        assert path.read_text("utf-8") == text, "run: python results/publish.py"
