"""Running a page's Python examples. A `text` block straight after one is what it must print."""

import contextlib
import io
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
_EXAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL
)


def examples(page):
    return list(_EXAMPLE.finditer(page.read_text(encoding="utf-8")))


def run_examples(page):
    """In order and in one namespace, as a reader would type them."""
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        lines_above = "\n" * example.string.count("\n", 0, example.start(1))
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(lines_above + example[1], page, "exec"), namespace)
        if example[2] is not None:
            assert printed.getvalue() == example[2], f"{page.name} printed:\n{printed.getvalue()}"
