// What "Add Connection" needs: whether settings work before they are saved, and which AWS profiles there are.
import { countText } from "../../../format/display";
import { asTableError, invalid } from "../../../format/errors";
import { identifierAt } from "../../../format/iceberg/operations/catalog-changes";
import { joinLocation, normalizeLocation } from "../../../format/storage/location";
import { type TestConnectionParams, type Trial, pathOfAddress } from "../../protocol";
import type { Connection, Connections } from "./connections";
import { anchored } from "./declared";
import type { Surroundings } from "./definition";
import { contentsOf } from "./listing";
import { connectionIssue, connectionSchema } from "./schema";

/** How many namespaces are searched for a table whose files can be tried. */
const NAMESPACES_TRIED = 3;

async function connectionOf(
  connections: Connections,
  { name, settings: given, secrets }: TestConnectionParams,
): Promise<Connection> {
  if (given === undefined) return connections.named(name);
  const { data, error } = connectionSchema.safeParse(given);
  const [issue] = error?.issues ?? [];
  if (issue !== undefined) {
    const { cause, remedy } = connectionIssue(issue, [name, ...issue.path].join("."), given);
    throw invalid(`The connection cannot be used: ${cause}.`, remedy);
  }
  if (data === undefined || data.type === "pyiceberg")
    throw invalid("PyIceberg's catalogs are listed as they are.", "Change it in .pyiceberg.yaml.");
  const { folders, home } = connections.surroundings;
  const settings = anchored(data, folders[0] ?? home);
  // The user has typed the settings of a new connection. An edit keeps some of those of the file that defines it.
  const known = await connections.find(name);
  const isSteered = known !== undefined && (!("isSteered" in known) || known.isSteered);
  return connections.connect({ name, origin: "user", file: known?.file, isSteered, settings }, secrets);
}

export async function testConnection(
  connections: Connections,
  params: TestConnectionParams,
  signal: AbortSignal,
): Promise<Trial> {
  const connection = await connectionOf(connections, params);
  const { name } = connection;
  const { namespaces, tables } = await contentsOf(connection, [], signal);
  const warehouse = await connection.live.warehouse?.();
  if (warehouse === undefined)
    return {
      summary: `It holds ${countText(tables.length, "table")} and ${countText(namespaces.length, "other folder")}.`,
    };

  const summary = `It holds ${countText(namespaces.length, "namespace")}.`;
  // A catalog that answers says nothing of whether its files can be read.
  for (const { location } of namespaces.slice(0, NAMESPACES_TRIED)) {
    const namespace = pathOfAddress(location)?.slice(1) ?? [];
    const [table] = await warehouse.tables(namespace, signal).catch(() => []);
    if (table === undefined) continue;
    try {
      const source = await warehouse
        .table(identifierAt({ catalog: name, path: [...namespace, table] }))
        .load();
      await source.storage.readRange(source.metadataFile, 0, 1);
      break;
    } catch (failure) {
      const { message, remedy } = asTableError(failure);
      return {
        summary,
        problem: {
          message: `The catalog answers, but the files of ${table} cannot be read. ${message}`,
          remedy,
        },
      };
    }
  }
  return { summary };
}

export async function awsProfiles({ storage, home, variables }: Surroundings): Promise<string[]> {
  const sections = async (named: string | undefined, usual: string): Promise<string[]> => {
    const file = normalizeLocation(named ?? joinLocation(home, ".aws", usual));
    const text = (await storage.read(file).catch(() => "")).toString();
    return [...text.matchAll(/^\s*\[\s*(?:profile\s+)?([^\]\s]+)\s*\]/gm)].map(([, name = ""]) => name);
  };
  const names = [
    ...(await sections(variables.AWS_CONFIG_FILE, "config")),
    ...(await sections(variables.AWS_SHARED_CREDENTIALS_FILE, "credentials")),
  ];
  return [...new Set(names)].sort();
}
