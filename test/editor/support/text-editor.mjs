// What a user does in the text editor that is in front.
import { appearsSoon, eventually } from "./checks.mjs";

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

  /** Rests the mouse until a hover matches. Lenses that arrive move the text, and so end a hover. */
  async rest(target, hasText, position) {
    const hover = this.editor.locator(".monaco-hover:visible", { hasText }).first();
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await target.hover({ position });
      return appearsSoon(hover);
    }).toBe(true);
    return hover;
  }

  /** What the hover on a token of a line says. */
  async hover(line, token) {
    return (await this.rest(this.line(line).getByText(token).first(), /\w: /)).innerText();
  }

  /** Follows the link in the value of a key. */
  async follow(key) {
    const { keyboard, mouse } = this.page;
    await this.find(key);
    // VS Code finds a link of its own in a `file:` path, until the server's takes its place.
    await this.rest(this.line(key).locator(".detected-link").first(), /Open (decoded|data file)/, {
      x: 20,
      y: 8,
    });
    // The link is drawn anew when the key goes down, so this cannot be a click on its element.
    await keyboard.down("Control");
    await mouse.down();
    await mouse.up();
    await keyboard.up("Control");
    await this.line(key).waitFor({ state: "hidden" });
  }

  /** Going to the first line leaves its lenses just out of sight. */
  async scrollToTop() {
    await this.page.keyboard.press("Control+Home");
    await this.editor.hover();
    await this.page.mouse.wheel(0, -500);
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
