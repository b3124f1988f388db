import { expect, test, vi } from "vitest";
import { actionsOf, invalid, refused } from "../../../client/base/failure";
import { ask, pick } from "../../../client/prompts/ask";
import { once, withBack } from "../../../client/prompts/steps";
import { BACK, ENTER } from "../support/user";

const user = vi.hoisted(() => ({ replies: [], seen: [] }));
vi.mock("vscode", async () => (await import("../support/user")).promptingWindow(user));

const text = (prompt, more) => ask({ title: "", prompt, ...more });
const choose = (prompt, ...labels) =>
  pick({ title: "", prompt, choices: labels.map((label) => ({ label, value: [label] })) }).then(String);

function answering(command, ...replies) {
  Object.assign(user, { replies, seen: [] });
  return withBack(command);
}
const starts = () => user.seen.map(({ from }) => from);
const three = async () => [await choose("kind", "a", "b"), await text("name"), await text("type")];

test("Back shows each earlier answer, and keeps the later ones and what was half typed", async () => {
  const replies = ["b", "n", { typed: "DECIM", then: BACK }, BACK, "a", ENTER, ENTER];
  expect(await answering(three, ...replies)).toEqual(["a", "n", "DECIM"]);
  expect(starts()).toEqual([undefined, "", "", "n", "b", "n", "DECIM"]);
  expect(user.seen.map(({ hasBack }) => hasBack)).toEqual([false, true, true, true, false, true, true]);
});

test("a choice that has gone since it was made is asked for again", async () => {
  const offers = [["a", "b"], ["a"]];
  const command = async () => [
    await choose("kind", ...offers.shift()),
    await text("name"),
    await text("type"),
  ];
  expect(await answering(command, "b", "n", BACK, "a", ENTER, "t")).toEqual(["a", "n", "t"]);
});

test("a question that is asked in a loop has each of its answers back", async () => {
  async function command() {
    const chosen = [];
    while (chosen.at(-1) !== "done") chosen.push(await choose("next", "x", "y", "done"));
    return chosen;
  }
  expect(await answering(command, "y", "x", BACK, BACK, ENTER, ENTER, "done")).toEqual(["y", "x", "done"]);
});

test.each([
  [[ENTER], "hush"],
  [["other"], ""],
  [[{ typed: "other", then: BACK }, ENTER, ENTER], ""],
])("after %o at the address, the secret starts from %j", async (replies, expected) => {
  const command = async () => [
    await text("name"),
    await text("address"),
    await text("token", { isSecret: true }),
    await text("region"),
  ];
  await answering(command, "n", "host", "hush", BACK, BACK, ...replies, "new", "r");
  expect(starts().at(-2)).toBe(expected);
});

test("work in `once` is repeated only when the user goes back past it", async () => {
  const work = vi.fn(async () => "tested");
  const command = async () => [await text("a"), await once(work), await text("b"), await text("c")];
  expect(await answering(command, "1", "2", BACK, ENTER, "3")).toEqual(["1", "tested", "2", "3"]);
  expect(work).toHaveBeenCalledTimes(1);
  await answering(command, "1", BACK, ENTER, "2", "3");
  expect(work).toHaveBeenCalledTimes(3);
});

test("a refusal of the answers has a button that goes back to the last prompt", async () => {
  async function command() {
    const answers = await three();
    if (answers[2] === "bad") throw invalid("No.", "Change it.");
    return answers;
  }
  const error = await answering(command, "b", "n", "bad").catch((thrown) => thrown);
  Object.assign(user, { replies: ["good"], seen: [] });
  expect(await actionsOf(error)[0].run()).toEqual(["b", "n", "good"]);
  expect(starts()).toEqual(["bad"]);
});

test("there is no such button if nothing was asked, or the answers are not at fault", async () => {
  const failing = (code, asks) => async () => {
    if (asks) await text("name");
    throw refused(code, { message: "No.", remedy: "" });
  };
  expect(await answering(failing("invalid", false)).catch(actionsOf)).toBeUndefined();
  expect(await answering(failing("io", true), "n").catch(actionsOf)).toBeUndefined();
});

test("two commands that run at once each have their own answers", async () => {
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  const first = answering(async () => [await choose("kind", "a"), await gate, await text("b")], "a");
  expect(await answering(() => text("name"), "n")).toBe("n");
  expect(user.seen[0].hasBack).toBe(false);
  user.replies = [BACK, ENTER, "2"];
  open(1);
  expect(await first).toEqual(["a", 1, "2"]);
});

test("an error holds up Enter, and a warning or a check that fails does not", async () => {
  const problems = { bad: "Wrong.", odd: { message: "Odd.", isWarning: true } };
  const check = async (typed) => problems[typed] ?? Promise.reject(new Error("The server has gone."));
  expect(await answering(() => text("a", { check }), " ", "bad", "odd")).toBe("odd");
  expect(user.seen[0].messages).toEqual(["This cannot be empty.", "Wrong.", "Odd."]);
  expect(await answering(() => text("a", { check }), "any")).toBe("any");
});
