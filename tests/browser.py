"""Opens a report in headless Chromium, and says what a reader would get."""

import html
import json
import re
import shutil
import subprocess

import pytest

# The page may run no script, so another page holds it in a frame of each width and looks inside.
_HOLDER = """<pre id="found"></pre>%s<script>
onload = () => found.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, text = page.body.innerText;
  page.querySelectorAll("details").forEach(details => details.open = true);
  return {
    text, unfolded: page.body.innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    tags: [...new Set([...page.querySelectorAll("*")].map(element => element.localName))],
    fetched: [...page.querySelectorAll("[src], [href]")].map(element => element.src || element.href)
      .filter(address => !address.startsWith("data:")),
    broken_pictures: [...page.images].filter(image => !image.naturalWidth).length,
  };
}));
</script>"""


def view(path, widths=(360, 1200)):
    """Check that the page is whole and fits each width, and return what it shows at each."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("chromium is not on PATH")
    page, holder = html.escape(path.read_text("utf-8")), path.with_name("holder.html")
    frames = "".join(f'<iframe width="{width}" srcdoc="{page}"></iframe>' for width in widths)
    holder.write_text('<meta charset="utf-8">' + _HOLDER % frames, "utf-8")
    offline = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={path.parent / 'profile'}"]
    command = [browser, *flags, *offline, "--dump-dom", holder.resolve().as_uri()]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=600).stdout
    views = json.loads(html.unescape(re.search('<pre id="found">(.*?)</pre>', dump, re.DOTALL)[1]))
    for seen in views:
        assert (seen["overflow"], seen["fetched"], seen["broken_pictures"]) == (0, [], 0)
        assert "script" not in seen["tags"]
    return views
