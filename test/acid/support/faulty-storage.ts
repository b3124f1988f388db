// Local storage in which one chosen call goes wrong.
import { TableError } from "../../../format/base/errors";
import { localStorage } from "../../../format/storage/local/local";
import { isCommitFile } from "./rig";

const failure = (code) => new TableError({ code, message: "The disk failed.", remedy: "Try again." });
const CHANGING = ["create", "overwrite", "adopt", "delete", "deleteAll", "move"];

/** What each fault does with the call that it strikes. `state` lets it outlast that call. */
export const FAULTS = {
  failure: { strikes: () => true, run: () => Promise.reject(failure("io")) },
  "lost reply": {
    strikes: (method) => CHANGING.includes(method),
    run: (call) => call().then(() => Promise.reject(failure("uncertain"))),
  },
  "lost reply, then an outage": {
    strikes: (method) => method === "create",
    run: (call, state) => call().then(() => Promise.reject((state.outage = failure("uncertain")))),
  },
  "commit that lands late": {
    strikes: (method, location) => method === "create" && isCommitFile(location),
    run(call, state) {
      state.pending = call;
      return Promise.reject(failure("uncertain"));
    },
  },
};

/** Storage that works until `arm` is called. The fault then strikes the call of that number, of those that it can. */
export function faultyStorage() {
  let state = {};
  const wrap =
    (method) =>
    (...given) => {
      const call = () => localStorage[method](...given);
      if (state.outage) return Promise.reject(failure("io"));
      if (!state.fault?.strikes(method, given[0]) || state.callsLeft-- !== 0) return call();
      state.struck = `${method} ${given[method === "adopt" ? 1 : 0]}`;
      return state.fault.run(call, state);
    };
  // Comparing folders cannot fail.
  const methods = Object.keys(localStorage).filter((method) => !["isSameFolder", "walk"].includes(method));
  async function* walk(...given) {
    yield* await wrap("walk")(...given);
  }
  return {
    storage: { ...localStorage, ...Object.fromEntries(methods.map((name) => [name, wrap(name)])), walk },
    arm: (fault, callsLeft) => (state = { fault, callsLeft }),
  };
}

export function failed(error) {
  if (error instanceof TableError) return { kind: "failed" };
  throw error;
}
