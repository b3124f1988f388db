// The Lakescope output channel. No request or reply is written to it, since either may hold a credential.
import * as vscode from "vscode";
import { failureOf } from "./failure";

const TRACE_HEADING = /^(Sending|Received) \w+ '[^'\n]*'( in \d+ms|\. Processing request took \d+ms)?/;

export class Log {
  readonly channel = vscode.window.createOutputChannel("Lakescope", { log: true });

  /**
   * The same channel, for the language client's trace. With `lakescope.trace.server` set to `verbose`, which a
   * workspace can do, that has every message whole, so only each one's name and time are let through.
   */
  readonly traceChannel = Object.create(this.channel, {
    trace: {
      value: (text: string): void => {
        const [heading] = TRACE_HEADING.exec(text) ?? [];
        if (heading !== undefined) this.channel.trace(`${heading}.`);
      },
    },
  }) as vscode.LogOutputChannel;

  /** Its summary is left out, because that of a change to properties has their values. */
  finished(title: string, result: unknown, elapsedMs: number): void {
    const { kind = "done" } = (result ?? {}) as { kind?: string };
    const level = kind === "stale" || kind === "unknown" ? "warn" : "info";
    this.channel[level](oneLine(`${title}: ${kind}, after ${(elapsedMs / 1000).toFixed(1)} s.`));
  }

  /** The server has taken the secrets that it knows out of its messages. */
  failed(method: string, error: unknown): void {
    const { code, message } = failureOf(error);
    // These come with each key that is typed, and quote what was typed.
    if (code === "cancelled" || code === "invalid") this.channel.debug(`${method} failed (${code}).`);
    else this.channel.error(oneLine(`${method} failed (${code}): ${message}`));
  }
}

/** A name from a table must not pass for another line of the log. */
function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}
