import { expect, test, vi } from "vitest";
import { Log } from "../../../client/base/log";

vi.mock("vscode", () => ({
  window: { createOutputChannel: () => Object.freeze({ trace: vi.fn(), logLevel: 1 }) },
}));

test("a verbose trace names and times each message, and holds none of its content", () => {
  const { channel, traceChannel } = new Log();
  for (const text of [
    `Sending request 'lakescope/testConnection - (3)'.\nParams: {"secrets": {"token": "hush"}}`,
    `Sending response 'lakescope/secrets - (0)'. Processing request took 2ms.\nResult: ["hush"]`,
    `Received response 'lakescope/split - (4)' in 5ms. Request failed: found 'hush' (-32803).`,
    `{"isLSPMessage":true,"type":"send-response","message":{"result":["hush"]}}`,
  ])
    traceChannel.trace(text);
  expect(channel.trace.mock.calls.flat()).toEqual([
    "Sending request 'lakescope/testConnection - (3)'.",
    "Sending response 'lakescope/secrets - (0)'. Processing request took 2ms.",
    "Received response 'lakescope/split - (4)' in 5ms.",
  ]);
  expect(traceChannel.logLevel).toBe(channel.logLevel);
});
