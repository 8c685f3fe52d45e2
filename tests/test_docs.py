import pytest
from api_notes import custom_run
from doc_examples import ROOT, examples, run_examples

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if examples(page) and page.name != "spark.md"  # test_spark.py runs that one on its cluster
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_run_and_print_what_the_page_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    custom_run(tmp_path / "runs/roberta")  # stands for the reader's own trained run
    run_examples(page)


def test_an_example_that_prints_something_else_fails(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 1\n```\n\n```python\nprint(x)\n```\n\n```text\n2\n```\n")
    with pytest.raises(AssertionError, match="printed:\n1"):
        run_examples(page)
    assert ROOT / "docs" / "python.md" in PAGES
