// Standard output and error, either of which may fail: on a full disk, or when the terminal has closed.
import { closeSync, fstatSync, writeFileSync } from "node:fs";
import { messageOf } from "../../format/base/errors";

type Stream = typeof process.stdout | typeof process.stderr;

export function write(stream: Stream, text: string): void {
  if (!fstatSync(stream.fd).isFile()) {
    stream.write(text);
    return;
  }
  try {
    // Node's stream for a file drops the rest of a short write silently, as when the disk fills up halfway.
    writeFileSync(stream.fd, text);
  } catch (error) {
    stream.emit("error", error);
  }
}

/** Calls `onFailure` once, for the first write that fails. */
export function watchOutput(onFailure: (message: string) => void): void {
  let hasFailed = false;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      // A reader such as `head` may close the pipe early, which must not stop a script between its commits.
      if (error.code === "EPIPE" || hasFailed) return;
      hasFailed = true;
      const name = stream === process.stdout ? "output" : "error";
      onFailure(`Standard ${name} could not be written: ${messageOf(error).split(",")[0] ?? ""}.`);
    });
  }
}

/** As it exits, Node restores the settings of each terminal that is still open, and aborts if that one has hung up. */
export function releaseTerminalOnExit(): void {
  process.once("exit", () => [0, 1, 2].forEach((descriptor) => closeSync(descriptor)));
}
