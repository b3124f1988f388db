// The webview's end of its channel to the extension.
import type { Progress } from "../../../server/protocol";
import { cancelled, refused } from "../../base/failure";
import type {
  Calls,
  ExtensionMessage,
  FileView,
  SavedView,
  Screen,
  TableCommand,
  WebviewMessage,
} from "../../views/messages";

declare function acquireVsCodeApi(): {
  postMessage(message: WebviewMessage): void;
  setState(state: SavedView | FileView): void;
  getState(): FileView | undefined;
};

const editor = acquireVsCodeApi();
const waiting = new Map<number, (reply: Extract<ExtensionMessage, { type: "reply" }>) => void>();
const listeners = new Map<number, (progress: Progress) => void>();
let lastId = 0;

export function connect(show: (screen: Screen) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ExtensionMessage>) => {
    if (data.type === "show" && data.saved !== undefined) editor.setState(data.saved);
    if (data.type === "show") show(data.screen);
    else if (data.type === "progress") listeners.get(data.id)?.(data.progress);
    else waiting.get(data.id)?.(data);
  });
  editor.postMessage({ type: "ready" });
}

export function call<Name extends keyof Calls>(
  name: Name,
  params: Calls[Name][0],
  signal?: AbortSignal,
  report?: (progress: Progress) => void,
): Promise<Calls[Name][1]> {
  if (signal?.aborted === true) return Promise.reject(cancelled());
  const id = ++lastId;
  if (report !== undefined) listeners.set(id, report);
  const answered = new AbortController();
  return new Promise<Calls[Name][1]>((resolve, reject) => {
    waiting.set(id, ({ result, failure }) => {
      if (failure === undefined) resolve(result);
      else reject(refused(failure.code, failure));
    });
    const cancel = (): void => {
      editor.postMessage({ type: "cancel", id });
      reject(cancelled());
    };
    // A grid has one signal for all its pages, and a listener left on it would keep each page in memory.
    signal?.addEventListener("abort", cancel, { signal: answered.signal });
    editor.postMessage({ type: "call", id, name, params });
  }).finally(() => {
    answered.abort();
    waiting.delete(id);
    listeners.delete(id);
  });
}

/** A call whose reply is not needed, because the extension reports the outcome to the user. */
export function send<Name extends keyof Calls>(name: Name, params: Calls[Name][0]): void {
  editor.postMessage({ type: "call", id: ++lastId, name, params });
}

/** Starts a command on the page's table. */
export function runCommand(command: TableCommand): void {
  send("runCommand", command);
}

/** The editor keeps this across a reload. */
export function remember(view: FileView): void {
  editor.setState(view);
}

/** A file's page restores itself, since a custom editor is told nothing of its state. */
export function recall(): FileView | undefined {
  return editor.getState();
}
