/** Less than it takes to read a headline. */
const EARLY_MS = 700;

/**
 * For a page that takes the focus as it opens. A key that was meant for the place before it, such as a second
 * Ctrl+Enter on a slow statement, must not act there.
 */
export function ignoreEarlyKeys(page: Window): void {
  const openedAt = performance.now();
  page.addEventListener(
    "keydown",
    (event) => {
      const isEarly = event.timeStamp - openedAt < EARLY_MS;
      if (isEarly && ["Enter", "Escape"].includes(event.key)) event.stopImmediatePropagation();
    },
    { capture: true },
  );
}
