// A connection as lakescope.json holds it. No key takes a secret.
import { z } from "zod";
import { SSE_TYPES } from "../../format/storage/s3/encryption";
import { NO_HIVE, type SECRET_NAMES } from "./definition";

export const CONNECTION_NAME = /^[A-Za-z_][\w-]*$/;

const SECRET_IN_ADDRESS = /^[^/]*\/\/[^/@]*:[^/]*@|[?&;](password|token|access_token|authorization)=/i;
const SECRET_HEADER = /authorization|cookie|token|secret|key|password/i;

function address(shape: RegExp, example: string): z.ZodString {
  return z
    .string()
    .refine(
      (text) => !SECRET_IN_ADDRESS.test(text),
      "holds a password or a token, which no settings file may",
    )
    .regex(shape, `must look like ${example}`);
}

const http = address(/^https?:\/\/[^/\s]+\S*$/, "https://host/path");
const text = z.string().min(1);

const aws = {
  region: text.optional(),
  profile: text.optional().describe("A profile of ~/.aws/config. By default, AWS's usual variables decide."),
};

const common = {
  writable: z.boolean().optional().describe("Until this is true, a remote connection is read-only."),
  spark: z
    .strictObject({
      url: address(/^sc:\/\/[^/\s]+\S*$/, "sc://host:15002/;use_ssl=true"),
      catalog: text.optional().describe("What Spark calls this catalog. By default, the connection's name."),
    })
    .optional()
    .describe("A Spark Connect endpoint that sees the same tables."),
};

const stored = {
  ...common,
  s3: z
    .strictObject({
      endpoint: http.optional().describe("For MinIO and other stores that are not AWS."),
      ...aws,
      pathStyle: z.boolean().optional().describe("By default, true when there is an endpoint."),
      sse: z
        .strictObject({
          type: z.enum(SSE_TYPES).describe("For custom, the key is the connection's secret sseKey."),
          key: text
            .optional()
            .describe("For kms and dsse-kms, the key's id or ARN. By default, AWS's own for S3."),
        })
        .refine(
          ({ type, key }) => key === undefined || type.endsWith("kms"),
          "takes a key only for KMS, and a customer key is a secret, which no settings file may hold",
        )
        .optional()
        .describe("The server-side encryption of every file that is written."),
    })
    .optional()
    .describe("How to reach the tables' files."),
};

const warehouse = text.optional().describe("Where new tables go.");

export const connectionSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("rest").describe("An Iceberg REST catalog."),
    uri: http,
    warehouse: text.optional().describe("The warehouse to ask the catalog for."),
    prefix: text.optional().describe("What follows /v1/ in each route, such as Nessie's branch."),
    namespaceSeparator: text
      .optional()
      .describe("What joins a namespace's levels in a route. By default, %1F."),
    auth: z.enum(["token", "oauth2", "sigv4"]).optional().describe("How to sign in, if at all."),
    oauth2: z
      .strictObject({
        serverUri: http.optional(),
        scope: text.optional(),
        audience: text.optional(),
        resource: text.optional(),
        basic: z
          .boolean()
          .optional()
          .describe("Sends the credential by HTTP Basic, and no default scope or header."),
      })
      .optional(),
    sigv4: z.strictObject({ service: text.optional(), ...aws }).optional(),
    headers: z
      .record(z.string(), z.string())
      .refine(
        (headers) => !Object.keys(headers).some((name) => SECRET_HEADER.test(name)),
        "holds a secret, which no settings file may",
      )
      .optional(),
    ...stored,
  }),
  z.strictObject({
    type: z.literal("sql").describe("A JDBC or PyIceberg SQL catalog."),
    uri: address(/^(sqlite:\/\/\/|postgres(ql)?:\/\/)./, "sqlite:///catalog.db or postgresql://user@host/db"),
    catalog: text.optional().describe("The catalog_name of its rows. By default, the connection's name."),
    warehouse,
    ...stored,
  }),
  z.strictObject({
    type: z.literal("glue").describe("An AWS Glue Data Catalog."),
    ...aws,
    catalogId: text.optional(),
    endpoint: http.optional(),
    skipArchive: z.boolean().optional().describe("False has Glue archive each version of an entry."),
    warehouse,
    ...stored,
  }),
  z.strictObject({
    type: z.literal("s3").describe("A bucket or a prefix, whose folders are searched for tables."),
    uri: address(/^s3[an]?:\/\/[^/\s]+/, "s3://bucket/prefix"),
    conditionalPuts: z
      .boolean()
      .optional()
      .describe("Confirms that every writer of these Delta tables commits by conditional puts."),
    ...stored,
  }),
  z.strictObject({
    type: z.literal("pyiceberg").describe("Adds to the catalog of this name in PyIceberg's configuration."),
    ...common,
  }),
]);

type DeclaredSettings = z.infer<typeof connectionSchema>;
export type ConnectionSettings = Exclude<DeclaredSettings, { type: "pyiceberg" }>;

export type SecretName = (typeof SECRET_NAMES)[number];
export type Secrets = Readonly<Partial<Record<SecretName, string>>>;

/** What is wrong with one connection. `path` leads to it. It never quotes a value, which may be a secret. */
export function connectionIssue(
  issue: z.core.$ZodIssue,
  path: string,
  given: unknown,
): { cause: string; remedy: string } {
  const { type, uri } = (given ?? {}) as { type?: unknown; uri?: unknown };
  if (type === "hive" || (typeof uri === "string" && /^thrift:/i.test(uri)))
    return {
      cause: `it names a Hive Metastore, and ${NO_HIVE.message.slice(0, -1)}`,
      remedy: NO_HIVE.remedy,
    };
  const asSecret = "Give secrets to Edit Connection in the editor, or in variables: see docs/connections.md.";
  const remedy = "docs/connections.md shows each type of connection.";
  switch (issue.code) {
    case "unrecognized_keys": {
      const [key = ""] = issue.keys;
      return SECRET_HEADER.test(key) || key === "credential"
        ? { cause: `"${path}.${key}" is a secret, which no settings file may hold`, remedy: asSecret }
        : { cause: `"${path}" has no setting "${key}"`, remedy };
    }
    case "custom":
      return { cause: `"${path}" ${issue.message}`, remedy: asSecret };
    case "invalid_format":
      return { cause: `"${path}" ${issue.message}`, remedy };
    case "invalid_key":
      return { cause: `"${path}" cannot be a name`, remedy: "Use letters, digits, underscores and hyphens." };
    case "invalid_union":
      return { cause: `"${path}" is not a type`, remedy: "Write one of: rest, sql, glue, s3, pyiceberg." };
    default:
      return { cause: `"${path}" is missing or wrong`, remedy };
  }
}
