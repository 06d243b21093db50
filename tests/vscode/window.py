"""What a user does in a window of VS Code."""

from urllib.parse import quote

PATIENCE_MILLISECONDS = 180_000


class Window:
    def __init__(self, page, address, root, pictures):
        self.page = page
        self._address = f"{address}/?folder={quote(str(root))}"
        self._pictures = pictures
        page.set_default_timeout(PATIENCE_MILLISECONDS)

    def start(self, *, trusts=True):
        self.page.goto(self._address)
        answer = "Yes, I trust the authors" if trusts else "No, I don't trust the authors"
        self.page.get_by_role("button", name=answer).click()

    def open(self, name):
        self.page.get_by_role("treeitem", name=name).first.dblclick()
        self.page.locator(".view-line:visible").first.wait_for()

    def command(self, title):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{title}")
        self.page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()

    def squiggles(self, within=""):
        kinds = ":is(.squiggly-error, .squiggly-warning, .squiggly-info):visible"
        return self.page.locator(f"{within} {kinds}")

    def point_at_squiggle(self):
        self.squiggles().first.wait_for()
        box = self.squiggles().first.bounding_box()
        self.page.mouse.click(box["x"] + 20, box["y"] + box["height"] / 2)

    def line(self, text):
        return self.page.locator(".view-line:visible", has_text=text).first

    def notification(self, text):
        return self.page.locator(".notification-list-item", has_text=text)

    def screenshot(self, name):
        self.page.screenshot(path=self._pictures / f"{name}.png")
