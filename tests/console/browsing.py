"""A browser tab, used as a person would use it."""

from playwright.sync_api import expect

from tests.servers import PATIENCE

_DROP = """(zone, [name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
_FOCUSED = """() => {
  const element = document.activeElement;
  return element.ariaLabel ?? (element.labels?.[0] ?? element).textContent;
}"""
_ALL_DRAWN = """() => [...document.querySelectorAll(".plot, .regions")]
  .every((plot) => plot.querySelector(".xtitle"))"""


class Visit:
    """`troubles` are the page's errors, and its requests to anywhere else."""

    def __init__(self, browser, url):
        self.url, self.troubles, self.requests = url, [], []
        self.page = page = browser.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        page.on("console", lambda one: one.type == "error" and self.troubles.append(one.text))
        page.on("pageerror", lambda error: self.troubles.append(str(error)))
        page.on("request", self._note)
        page.goto(url)
        page.locator("h1").wait_for()

    def _note(self, request):
        self.requests.append(request.url)
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.troubles.append(request.url)

    def excuse(self, status):
        """Chromium logs each refused call as an error. There must have been one."""
        kept = [trouble for trouble in self.troubles if f"status of {status}" not in trouble]
        assert kept != self.troubles
        self.troubles[:] = kept

    def open(self, *parts):
        old = self.page.locator("h1").element_handle()
        self.page.goto(f"{self.url}#/{'/'.join(parts)}")
        old.wait_for_element_state("hidden")

    def drop(self, name, text):
        self.page.locator(".drop").evaluate(_DROP, [name, text])

    def control(self, name):
        return self.page.locator("main").locator("a, button, summary").get_by_text(name, exact=True)

    def press(self, name):
        """By keyboard."""
        self.control(name).press("Enter")

    def tab_to(self, name):
        """Presses Tab until the focus is on the control with this text or label."""
        for _ in range(60):
            self.page.keyboard.press("Tab")
            if self.page.evaluate(_FOCUSED).startswith(name):
                return self.page.keyboard
        raise AssertionError(f"Tab never reaches {name!r}.")

    def field(self, name):
        return self.page.get_by_label(name, exact=True).locator("visible=true")

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path().read_bytes()

    def drawn(self):
        self.page.wait_for_function(_ALL_DRAWN)

    def matrix(self):
        expect(self.card("Confusion matrix")).to_be_visible()
        return [
            [int(text.replace(",", "")) for text in row.locator("td span").all_text_contents()]
            for row in self.page.locator(".matrix tbody tr").all()
        ]


def sends_rows(request):
    """The form's predict call. The decision regions make one too, with columns, at any moment."""
    return request.url.endswith("/predict") and "rows" in request.post_data_json
