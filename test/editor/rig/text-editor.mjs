// What a user does in the text editor that is in front.
import { eventually } from "./checks.mjs";

export class TextEditor {
  constructor({ page }) {
    this.page = page;
    this.editor = page.locator(".editor-instance:visible");
  }

  /** Scrolls to the first match in the file, and leaves the cursor after it. */
  async find(text) {
    const { keyboard } = this.page;
    await keyboard.press("Escape");
    await keyboard.press("Control+Home");
    await keyboard.press("Control+f");
    await this.editor.getByRole("textbox", { name: "Find", exact: true }).fill(text);
    await this.editor.locator(".matchesCount", { hasText: /^1 of/ }).waitFor();
    await keyboard.press("Escape");
    await keyboard.press("ArrowRight");
  }

  line(text) {
    return this.editor.locator(".view-line", { hasText: text }).first();
  }

  /** Rests the mouse on a token of a line, and returns what the hover says. */
  async hover(line, token) {
    await this.line(line).getByText(token).first().hover();
    const hover = this.editor.locator(".monaco-hover:visible", { has: this.page.locator("code") });
    return hover.first().innerText();
  }

  /** Follows the link in the value of a key. */
  async follow(key) {
    await this.find(key);
    const link = this.line(key).locator(".detected-link").first();
    const position = { x: 20, y: 8 };
    // VS Code finds a link of its own in a `file:` path, until the server's takes its place.
    const tooltip = this.editor.locator(".monaco-hover:visible", { hasText: /Open (decoded|data file)/ });
    await eventually(async () => {
      if (await tooltip.isVisible()) return true;
      await this.page.mouse.move(0, 0);
      await link.hover({ position });
      return tooltip.waitFor({ timeout: 2000 }).then(
        () => true,
        () => false,
      );
    }).toBe(true);
    await link.click({ modifiers: ["Control"], position });
    await this.line(key).waitFor({ state: "hidden" });
  }

  lens(title) {
    return this.editor.locator(".codelens-decoration a:visible", { hasText: title }).first();
  }

  suggestion(label) {
    return this.page.locator(".suggest-widget .monaco-list-row", { hasText: label }).first();
  }

  activeTab() {
    return this.page.locator(".tab.active").innerText();
  }

  async language() {
    return (await this.page.locator("#status\\.editor\\.mode").innerText()).trim();
  }
}
