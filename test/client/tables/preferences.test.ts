import { expect, test, vi } from "vitest";
import { TablePreferences } from "../../../client/tables/preferences";

vi.mock("vscode", () => ({
  EventEmitter: class {
    fire = vi.fn();
  },
}));

function preferencesWith(stored, request, idOf = () => undefined) {
  const values = new Map(Object.entries(stored));
  const state = {
    get: (key, absent) => values.get(key) ?? absent,
    update: async (key, value) => values.set(key, value),
  };
  return new TablePreferences(state, { request }, idOf);
}

test("what version 0.1.0 stored by name loads, and keeps the ids that the server gives it", async () => {
  const pins = {
    key: [{ name: "id", id: "1" }],
    filters: [{ text: "id > 1", columns: [{ name: "id", id: "1", start: 0, end: 2 }] }],
  };
  const request = vi
    .fn()
    .mockRejectedValueOnce(new Error("The table is out of reach."))
    .mockResolvedValue(pins);
  const preferences = preferencesWith({ "key:/t": ["id"], "filters:/t": ["id > 1"] }, request);
  expect(await preferences.undoKeyOf("/t")).toEqual(["id"]);
  expect(request.mock.calls[0][1]).toEqual({
    table: "/t",
    key: [{ name: "id" }],
    filters: [{ text: "id > 1" }],
  });
  await preferences.follow("/t");
  expect({ key: preferences.keyOf("/t"), filters: preferences.filtersOf("/t") }).toEqual(pins);
});

test.each([[[]], [[{ name: "id", id: "1", isMissing: true }]]])(
  "an undo is left to the identifier fields if the key is %j",
  async (key) => {
    const preferences = preferencesWith({ "key:/t": key }, async (_, pins) => pins);
    expect(await preferences.undoKeyOf("/t")).toBeUndefined();
  },
);

test("a table that is made anew in the same place keeps the names, and not the old table's ids", async () => {
  let id = "first";
  const pins = { key: [{ name: "id", id: "1" }], filters: [{ text: "id > 1", columns: [{ id: "1" }] }] };
  const preferences = preferencesWith(
    { "key:/t": ["id"] },
    async () => pins,
    () => id,
  );
  const remembered = () => ({ key: preferences.keyOf("/t"), filters: preferences.filtersOf("/t") });
  await preferences.follow("/t");
  id = "second";
  expect(remembered()).toEqual({ key: [{ name: "id" }], filters: [{ text: "id > 1" }] });
  await preferences.follow("/t");
  expect(remembered()).toEqual(pins);
});
