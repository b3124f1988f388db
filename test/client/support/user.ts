// VS Code's prompts, answered by a list of replies.
export const BACK = Symbol("the Back button");
export const ENTER = Symbol("Enter, on what the prompt starts from");

/**
 * A reply is text to type, a label to pick, `ENTER`, `BACK`, or `{ typed, then }`. When none is left, the prompt is
 * dismissed. `seen` has what each prompt started from, and each message under a box.
 */
export function promptingWindow(user) {
  function create(isPick) {
    const on = {};
    const listener = (name) => (callback) => void (on[name] = callback);
    const input = {
      onDidAccept: listener("accept"),
      onDidHide: listener("hide"),
      onDidTriggerButton: listener("button"),
      onDidChangeValue: listener("change"),
      async show() {
        const from = isPick ? input.activeItems?.[0]?.label : input.value;
        const seen = {
          from,
          hasBack: input.buttons.length > 0,
          labels: input.items?.map(({ label }) => label),
        };
        user.seen.push(seen);
        while (!input.isDisposed) {
          const given = user.replies.shift();
          const { typed, then } =
            typeof given === "string" ? { typed: given } : given?.then ? given : { then: given };
          if (given === undefined) return on.hide();
          if (typed !== undefined) input.value = typed;
          if (then === BACK) return on.button();
          if (isPick) input.selectedItems = [input.items.find(({ label }) => label === (typed ?? from))];
          await on.accept();
          if (isPick) return;
          if (input.validationMessage) (seen.messages ??= []).push(input.validationMessage.message);
          if (input.validationMessage?.severity !== "error") return;
        }
      },
      dispose: () => void (input.isDisposed = true),
    };
    return input;
  }
  return {
    window: { createQuickPick: () => create(true), createInputBox: () => create(false) },
    workspace: { isTrusted: true },
    QuickInputButtons: {},
    QuickPickItemKind: {},
    InputBoxValidationSeverity: { Warning: "warning", Error: "error" },
    ThemeIcon: class {},
    CancellationTokenSource: class {
      token = { isCancellationRequested: false };
      cancel() {
        this.token.isCancellationRequested = true;
      }
    },
  };
}
