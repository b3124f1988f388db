// What a user does in the text editor that is in front.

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
    await this.line(key)
      .locator(".detected-link")
      .first()
      .click({ modifiers: ["Control"], position: { x: 20, y: 8 } });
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
