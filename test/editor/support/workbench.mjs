// What a user does in a window of VS Code. Every step waits for a condition, never for a time.
import { errors } from "playwright-core";

const TAB_FRAME = "iframe.webview:visible";
const PENDING = /: Pending Change/;
const ATTEMPTS = 3;
const ATTEMPT_MS = 8000;

export class Workbench {
  static async open(editor, folder, options) {
    const page = await editor.newPage(options);
    await page.goto(`${editor.url}/?folder=${encodeURIComponent(folder)}`);
    await page.getByRole("tab", { name: "Lakescope" }).waitFor();
    return new Workbench(page);
  }

  constructor(page) {
    this.page = page;
    this.quickInput = page.locator(".quick-input-widget");
    this.tree = page.getByRole("tree", { name: "Tables" });
  }

  async showTables() {
    await this.page.getByRole("tab", { name: "Lakescope" }).click();
  }

  async widenSideBar(pixels) {
    const { x, width } = await this.page.locator(".part.sidebar").boundingBox();
    await this.page.mouse.move(x + width, 300);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width + pixels, 300);
    await this.page.mouse.up();
  }

  async command(title) {
    await this.quickOpen(`>${title}`, title);
  }

  async openFile(name) {
    await this.quickOpen(name, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"] .view-line`).first().waitFor();
  }

  async trustWorkspace() {
    await this.command("Workspaces: Manage Workspace Trust");
    await this.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.page.getByText("You trust this folder").waitFor();
    await this.page
      .locator(".monaco-modal-editor-block")
      .getByRole("button", { name: /^Close/ })
      .first()
      .click();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  /**
   * A webview takes the focus some time after it comes to the front, which closes the box. The step that waits for
   * the box then times out, and only that error is retried, as a user would open the box again.
   */
  async quickOpen(query, text) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.chooseInQuickOpen(query, text, attempt < ATTEMPTS ? { timeout: ATTEMPT_MS } : {});
      } catch (error) {
        if (attempt === ATTEMPTS || !(error instanceof errors.TimeoutError)) throw error;
        if (await this.quickInput.isVisible()) await this.page.keyboard.press("Escape");
      }
    }
  }

  async chooseInQuickOpen(query, text, within) {
    // A key that is pressed in a webview reaches the workbench late, so this goes by mouse.
    await this.page.locator(".command-center-quick-pick").click(within);
    await this.quickInput.getByRole("textbox").fill(query, within);
    await this.option(text).waitFor(within);
    // One command's title may be the start of another's.
    const label = this.quickInput.locator(".label-name");
    const exact = label.getByText(text, { exact: true }).or(label.getByText(`${text}…`, { exact: true }));
    await ((await exact.count()) > 0 ? exact.first() : this.option(text)).click(within);
  }

  /** Chooses a folder in the file dialog. */
  async browseTo(folder) {
    await this.option("..").waitFor();
    await this.quickInput.getByRole("textbox").fill(`${folder}/`);
    await this.option("metadata").waitFor();
    await this.quickInput.getByRole("button", { name: "OK" }).click();
  }

  option(text) {
    return this.quickInput.getByRole("option").filter({ hasText: text }).first();
  }

  /** Chooses in the quick pick that asks `prompt`. */
  async pick(prompt, text) {
    await this.quickInput.getByPlaceholder(prompt).fill(text);
    await this.option(text).click();
  }

  /** Answers the input box that asks `prompt`. */
  async answer(prompt, text) {
    await this.quickInput.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.quickInput.getByRole("textbox").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** The first row of the Tables view whose label and description match. */
  node(name, level) {
    return this.tree.getByRole("treeitem", { name, level }).first();
  }

  async expand(name, level) {
    await this.toggle(this.node(name, level), "true");
  }

  async collapse(name, level) {
    await this.toggle(this.node(name, level), "false");
  }

  async toggle(node, expanded) {
    if ((await node.getAttribute("aria-expanded")) !== expanded)
      await node.locator(".monaco-tl-twistie").click();
    await node.and(this.page.locator(`[aria-expanded="${expanded}"]`)).waitFor();
  }

  /** The first row of the Health view that matches. */
  finding(name) {
    return this.page.getByRole("tree", { name: "Health" }).getByRole("treeitem", { name }).first();
  }

  async fix(name) {
    await this.finding(name).hover();
    await this.finding(name).getByRole("button", { name: "Fix Health Finding" }).click();
  }

  /** Opens a node's context menu, and returns the titles in it. */
  async menuOf(node) {
    await node.click({ button: "right" });
    const titles = this.page.locator(".monaco-menu .action-label:not(.separator)");
    await titles.first().waitFor();
    return titles.allTextContents();
  }

  async choose(node, title) {
    await this.menuOf(node);
    // A menu ignores clicks for a moment after it opens, but not keys.
    await this.page.getByRole("menuitem", { name: title }).hover();
    await this.page.keyboard.press("Enter");
    // Left there, it would raise the tooltip of a row, which covers the rows below.
    await this.page.mouse.move(0, 0);
  }

  /** The page of the table or result whose tab is in front. */
  get tab() {
    return this.page.frameLocator(TAB_FRAME).frameLocator("#active-frame");
  }

  /** The page of the pending change. It is the newest, and the one that it covers stays visible for a moment. */
  get preview() {
    return this.page.locator(TAB_FRAME).last().contentFrame().frameLocator("#active-frame");
  }

  /** The text of the cells in view in the preview's grid, row by row. */
  previewRows() {
    return this.preview
      .locator('[role="row"]:not(.header)')
      .evaluateAll((rows) =>
        rows.map((row) => [...row.querySelectorAll('[role="gridcell"]')].map((cell) => cell.textContent)),
      );
  }

  /** Waits for the preview of a change, applies it, and returns what the preview said. */
  async apply() {
    const text = await this.applyStep("");
    await this.previewClosed();
    return text;
  }

  async discard() {
    await this.page.getByRole("tab", { name: PENDING }).click();
    await this.preview.getByRole("button", { name: "Discard" }).click();
    await this.previewClosed();
  }

  /** Closing a preview moves the focus, which would close a menu or a box that was opened before then. */
  async previewClosed() {
    await this.page.getByRole("tab", { name: PENDING }).waitFor({ state: "hidden" });
  }

  /** As `apply`, for one of several previews in a row. */
  async applyStep(expected) {
    const summary = this.preview.locator(".preview-text", { hasText: expected });
    const text = await this.preview.locator(".preview", { has: summary }).innerText();
    await this.preview.getByRole("button", { name: "Apply" }).click();
    return text;
  }

  /** Presses the button on a refusal, and returns what the refusal said. */
  async takeOffer(title) {
    const button = this.page.getByRole("button", { name: title });
    const toast = this.page.locator(".notification-toast", { has: button });
    const text = await toast.innerText();
    await button.click();
    return text;
  }

  async pickVersion(text) {
    await this.tab.getByTitle("Choose a version to view").click();
    await this.pick("Choose a version", text);
  }

  editorTab(title) {
    return this.page.locator(".tabs-container .tab", { has: this.page.getByText(title, { exact: true }) });
  }

  /** Waits until `tab` is the page of that title. */
  async inFront(title) {
    await this.editorTab(title).and(this.page.locator(".active")).waitFor();
    await this.page.locator(TAB_FRAME).nth(1).waitFor({ state: "hidden" });
  }

  async switchTo(title) {
    await this.editorTab(title).click();
    await this.inFront(title);
  }

  async pickKey(column) {
    await this.tab.getByRole("button", { name: /^Key: / }).click();
    await this.quickInput.getByText(column, { exact: true }).click();
    await this.quickInput.getByRole("button", { name: "OK" }).click();
  }

  async filter(condition) {
    const box = this.tab.getByRole("textbox", { name: "Filter" });
    await box.fill(condition);
    await box.press("Enter");
  }

  header(name) {
    return this.tab.getByRole("columnheader").filter({ has: this.tab.getByText(name, { exact: true }) });
  }

  /** Rows and columns count from 1. */
  cell(row, column) {
    return this.tab.locator(`[aria-rowindex="${row + 1}"] [aria-colindex="${column}"]`);
  }

  /** The text of the open editor's visible lines. */
  async editorText() {
    const lines = await this.page.locator(".editor-instance .view-line").allTextContents();
    return lines.join("\n").replaceAll("\u00a0", " ");
  }

  clipboard() {
    return this.page.evaluate("navigator.clipboard.readText()");
  }
}
