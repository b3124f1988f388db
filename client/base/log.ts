// The Lakescope output channel. No request or reply is written to it, since either may hold a credential.
import * as vscode from "vscode";
import { failureOf } from "./failure";

const TRACE_HEADING = /^(Sending|Received) \w+ '[^'\n]*'( in \d+ms|\. Processing request took \d+ms)?/;

export class Log {
  readonly channel = vscode.window.createOutputChannel("Lakescope", { log: true });

  /**
   * The same channel, for the language client's trace. A workspace can set `lakescope.trace.server` to `verbose`,
   * which traces whole messages, so only each message's name and duration are logged.
   */
  readonly traceChannel = Object.create(this.channel, {
    trace: {
      value: (text: string): void => {
        const [heading] = TRACE_HEADING.exec(text) ?? [];
        if (heading !== undefined) this.channel.trace(`${heading}.`);
      },
    },
  }) as vscode.LogOutputChannel;

  /** The result's summary is not logged, because for a property change it contains the values. */
  finished(title: string, result: unknown, elapsedMs: number): void {
    const { kind = "done" } = (result ?? {}) as { kind?: string };
    const level = kind === "stale" || kind === "unknown" ? "warn" : "info";
    this.channel[level](oneLine(`${title}: ${kind}, after ${(elapsedMs / 1000).toFixed(1)} s.`));
  }

  /** The server has already redacted the secrets that it knows from its messages. */
  failed(method: string, error: unknown): void {
    const { code, message } = failureOf(error);
    // Input validation causes these on each keystroke, and they quote what was typed.
    if (code === "cancelled" || code === "invalid") this.channel.debug(`${method} failed (${code}).`);
    else this.channel.error(oneLine(`${method} failed (${code}): ${message}`));
  }
}

/** A name from a table must not pass for another line of the log. */
function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}
