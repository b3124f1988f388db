// Answers the protocol's requests about connections.
import { z } from "zod";
import { invalid } from "../../../format/base/errors";
import * as protocol from "../../protocol";
import type { Connections } from "../../connections/connections";
import { contentsOf, editorEntryOf } from "../../connections/listing";
import { connectionForms } from "../../connections/forms";
import { secretNames } from "../../connections/secrets";
import type { Answer } from "./responder";

/** It is checked with the settings, so that a connection with an illegal name can still be removed. */
const name = z.string();

/** The editor shows these names as titles, where the backticks that SQL needs would be noise. */
function withPlainName<Entry extends Omit<protocol.TableEntry, "format">>(entry: Entry): Entry {
  return { ...entry, name: protocol.pathOfAddress(entry.location)?.join(".") ?? entry.name };
}

export function answerConnections(answer: Answer, connections: Connections): void {
  const listed = async (): Promise<protocol.ConnectionEntry[]> => {
    connections.refresh();
    const entries = (await connections.all()).map((each) => editorEntryOf(connections.environment, each));
    return (await Promise.all(entries)).sort((left, right) => left.name.localeCompare(right.name));
  };
  answer(protocol.connectionsRequest, z.object({}), listed);
  answer(protocol.contentsRequest, z.object({ address: z.string() }), async ({ address }, { signal }) => {
    const [first, ...inner] = protocol.pathOfAddress(address) ?? [];
    if (first === undefined)
      throw invalid(`${address} is not in a connection.`, "Give a catalog:// address.");
    const { namespaces, tables } = await contentsOf(await connections.named(first), inner, signal);
    return { namespaces: namespaces.map(withPlainName), tables: tables.map(withPlainName) };
  });
  const draft = z.object({
    name,
    settings: z.looseObject({}).optional(),
    secrets: z.partialRecord(z.enum(secretNames()), z.string()).optional(),
    progressId: z.string().optional(),
  });
  answer(protocol.testConnectionRequest, draft, async (params, { signal }) =>
    (await import("../../connections/connection-test")).testConnection(connections, params, signal),
  );
  answer(protocol.draftSecretsRequest, draft, async (params) =>
    (await import("../../connections/connection-test")).draftSecretStatus(connections, params),
  );
  answer(
    protocol.editConnectionRequest,
    z.object({
      name,
      scope: z.enum(["user", "workspace"]).optional(),
      changes: z.record(z.string(), z.unknown()).optional(),
    }),
    async (params) => {
      connections.ensureTrusted();
      await (await import("../../connections/editing")).editConnection(connections.environment, params);
      return listed();
    },
  );
  answer(
    protocol.connectionFormsRequest,
    z.object({ settings: z.looseObject({}).optional() }),
    ({ settings }) => {
      connections.ensureTrusted();
      return connectionForms(connections.environment, settings);
    },
  );
}
