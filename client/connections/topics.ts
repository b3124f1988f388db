// What there is to ask about each type of connection. Adding asks in turn, and editing lets the user choose.
import { awsProfilesRequest, type Secrets } from "../../server/protocol";
import { ask, browse, pick, type TextQuestion } from "../prompts/ask";
import type { Server } from "../base/server";

interface Aws {
  readonly region?: string;
  readonly profile?: string;
}

/** Settings that are not complete yet. The server checks them. */
export interface DraftSettings extends Aws {
  readonly type: string;
  readonly uri?: string;
  readonly warehouse?: string;
  readonly prefix?: string;
  readonly catalog?: string;
  readonly catalogId?: string;
  readonly endpoint?: string;
  readonly auth?: string;
  readonly oauth2?: { readonly serverUri?: string; readonly scope?: string };
  readonly sigv4?: Aws & { readonly service?: string };
  readonly s3?: Aws & {
    readonly endpoint?: string;
    readonly sse?: { readonly type: string; readonly key?: string };
  };
  readonly spark?: { readonly url: string; readonly catalog?: string };
  readonly writable?: boolean;
  readonly conditionalPuts?: boolean;
}

export interface Answers {
  readonly settings?: Partial<DraftSettings>;
  /** An empty one is forgotten. */
  readonly secrets?: Secrets;
}

interface Asking {
  readonly server: Server;
  readonly title: string;
  readonly settings: DraftSettings;
}

export interface Topic {
  readonly label: string;
  /** The present answer, which is never a secret. */
  readonly shown: (settings: DraftSettings) => string | undefined;
  readonly ask: (asking: Asking) => Promise<Answers>;
  /** Whether a new connection goes without it. */
  readonly isExtra?: boolean;
}

type Wording = Omit<TextQuestion, "title" | "value">;

const NO_KEYS = { accessKeyId: "", secretAccessKey: "", sessionToken: "" };

/** Stored once the user has seen an address and chosen who signs for it. Only its presence counts. */
const CONSENT = "yes";

function shaped(shape: RegExp, example: string): Pick<Wording, "example" | "check"> {
  const check = (text: string): string | undefined =>
    /\/\/[^/@]*:[^/]*@|[?&;](password|token)=/i.test(text)
      ? "Leave the password or token out. It is asked for later, and kept as a secret."
      : shape.test(text.trim())
        ? undefined
        : `It must look like ${example}`;
  return { example, check };
}

const web = (example: string): ReturnType<typeof shaped> => shaped(/^https?:\/\/[^/\s]+\S*$/, example);

async function askText(title: string, wording: Wording, value?: string): Promise<string | undefined> {
  return (await ask({ ...wording, title, value })).trim() || undefined;
}

function askSecret(title: string, prompt: string, mayBeEmpty = false): Promise<string> {
  return ask({ title, prompt, mayBeEmpty, isSecret: true });
}

function text(
  label: string,
  key: "uri" | "warehouse" | "prefix" | "catalog" | "region",
  wording: Wording,
): Topic {
  return {
    label,
    shown: (settings) => settings[key],
    ask: async ({ title, settings }) => ({
      settings: { [key]: await askText(title, wording, settings[key]) },
    }),
  };
}

async function askAws(
  { server, title }: Asking,
  prompt: string,
  usual: string,
): Promise<{ profile?: string; secrets: Secrets }> {
  const profiles = await server.request(awsProfilesRequest, {});
  const { profile, hasKeys } = await pick<{ profile?: string; hasKeys?: boolean }>({
    title,
    prompt,
    choices: [
      { value: {}, label: "Default", description: usual },
      { value: { hasKeys: true }, label: "Access Key…", description: "kept in the editor's secret storage" },
      ...profiles.map((label) => ({ value: { profile: label }, label, section: "AWS profiles" })),
    ],
  });
  if (hasKeys !== true) return { profile, secrets: NO_KEYS };
  const accessKeyId = (await ask({ title, prompt: "The access key id" })).trim();
  const secretAccessKey = (await askSecret(title, "The secret access key")).trim();
  // Only temporary keys start so, and they are of no use alone.
  const sessionToken = accessKeyId.startsWith("ASIA") ? await askSecret(title, "The session token") : "";
  return { secrets: { accessKeyId, secretAccessKey, sessionToken: sessionToken.trim() } };
}

const AWS_USUAL = "AWS's usual variables and files";

async function askCatalogAws(asking: Asking, address: string | undefined): ReturnType<typeof askAws> {
  const { profile, secrets } = await askAws(
    asking,
    `Choose the credentials for ${address ?? "AWS"}`,
    AWS_USUAL,
  );
  return { profile, secrets: { ...secrets, catalogConsent: CONSENT } };
}

const REGION = {
  prompt: "The AWS region. Leave it empty for the profile's",
  example: "us-east-1",
  mayBeEmpty: true,
};

const SIGN_INS: Readonly<Record<string, Omit<Topic, "shown">>> = {
  none: { label: "None", ask: () => Promise.resolve({}) },
  token: {
    label: "Bearer Token",
    ask: async ({ title }) => ({ secrets: { token: (await askSecret(title, "The token")).trim() } }),
  },
  oauth2: {
    label: "OAuth2 Client",
    async ask({ title, settings: { oauth2 } }) {
      const id = (await ask({ title, prompt: "The client id" })).trim();
      const credential = `${id}:${(await askSecret(title, "The client secret")).trim()}`;
      const prompt = "The token endpoint. Leave it empty for the catalog's own";
      const endpoint = { prompt, ...web("https://login.example.com/oauth/token"), mayBeEmpty: true };
      const serverUri = await askText(title, endpoint, oauth2?.serverUri);
      const scoping = {
        prompt: "The scope, if one is needed",
        example: "PRINCIPAL_ROLE:ALL",
        mayBeEmpty: true,
      };
      const scope = await askText(title, scoping, oauth2?.scope);
      return { settings: { oauth2: { ...oauth2, serverUri, scope } }, secrets: { credential } };
    },
  },
  sigv4: {
    label: "AWS Signature (SigV4)",
    async ask(asking) {
      const { title, settings } = asking;
      const [, ownService, ownRegion] = /\/\/(\w+)\.([\w-]+)\.amazonaws\.com/.exec(settings.uri ?? "") ?? [];
      const naming = { prompt: "The service to sign for", example: "s3tables, glue or execute-api" };
      const service = await askText(title, naming, settings.sigv4?.service ?? ownService);
      const region = await askText(title, REGION, settings.sigv4?.region ?? ownRegion);
      const { profile, secrets } = await askCatalogAws(asking, settings.uri);
      return { settings: { sigv4: { service, region, profile } }, secrets };
    },
  },
};

const signIn: Topic = {
  label: "Sign-in",
  shown: ({ auth = "none" }) => SIGN_INS[auth]?.label,
  async ask(asking) {
    const choices = Object.entries(SIGN_INS).map((value) => ({ value, label: value[1].label }));
    const [auth, way] = await pick({ title: asking.title, prompt: "Choose how to sign in", choices });
    const { settings, secrets } = await way.ask(asking);
    return {
      settings: {
        auth: auth === "none" ? undefined : auth,
        oauth2: undefined,
        sigv4: undefined,
        ...settings,
      },
      secrets: { token: "", credential: "", ...secrets },
    };
  },
};

const store: Topic = {
  label: "Storage",
  shown: ({ s3 }) => [s3?.endpoint ?? "Amazon S3", s3?.profile].filter(Boolean).join(", as "),
  async ask(asking) {
    const { title, settings } = asking;
    const prompt = "The S3 endpoint, for MinIO or another store that is not AWS. Otherwise leave it empty";
    const wording = { prompt, ...web("http://localhost:9000"), mayBeEmpty: true };
    const endpoint = await askText(title, wording, settings.s3?.endpoint);
    // A connection has one access key, and this one has been asked for it.
    if (settings.auth === "sigv4" || settings.type === "glue")
      return { settings: { s3: { ...settings.s3, endpoint } }, secrets: { storageConsent: CONSENT } };
    const usual = settings.type === "rest" ? `those that the catalog gives, or ${AWS_USUAL}` : AWS_USUAL;
    const { profile, secrets } = await askAws(asking, "Choose the credentials for the tables' files", usual);
    return {
      settings: { s3: { ...settings.s3, endpoint, profile } },
      secrets: { ...secrets, storageConsent: CONSENT },
    };
  },
};

const SSE_CHOICES = [
  { value: undefined, label: "Default", description: "as the catalog or the bucket says" },
  { value: "s3", label: "SSE-S3", description: "with keys that the store manages" },
  { value: "kms", label: "SSE-KMS", description: "with a key in KMS" },
  { value: "dsse-kms", label: "DSSE-KMS", description: "in two layers, with a key in KMS" },
  { value: "custom", label: "SSE-C", description: "with a key of yours, which reads need too" },
];

const encryption: Topic = {
  label: "Encryption",
  isExtra: true,
  shown: ({ s3 }) => SSE_CHOICES.find(({ value }) => value === s3?.sse?.type)?.label,
  async ask({ title, settings: { s3 } }) {
    const type = await pick({
      title,
      prompt: "Choose how the store encrypts new files",
      choices: SSE_CHOICES,
    });
    const naming = { prompt: "The KMS key's id or ARN. Leave it empty for AWS's own", mayBeEmpty: true };
    const key = type?.endsWith("kms") ? await askText(title, naming, s3?.sse?.key) : undefined;
    const sseKey = type === "custom" ? (await askSecret(title, "The 256-bit key, in Base64")).trim() : "";
    return {
      settings: { s3: { ...s3, sse: type === undefined ? undefined : { type, key } } },
      secrets: { sseKey },
    };
  },
};

const prefix: Topic = {
  ...text("Prefix", "prefix", {
    prompt:
      "The prefix of the catalog's routes, such as Nessie's branch. Leave it empty for the catalog's own",
    mayBeEmpty: true,
  }),
  isExtra: true,
};

const glueCredentials: Topic = {
  label: "Credentials",
  shown: ({ profile }) => profile,
  async ask(asking) {
    const { profile, secrets } = await askCatalogAws(asking, asking.settings.endpoint);
    return { settings: { profile }, secrets };
  },
};

const password: Topic = {
  label: "Password",
  shown: () => undefined,
  ask: async ({ title }) => ({
    secrets: { password: await askSecret(title, "The password, if one is needed", true) },
  }),
};

const databaseFile: Topic = {
  label: "File",
  shown: ({ uri }) => uri,
  ask: async ({ title }) => ({ settings: { uri: `sqlite:///${await browse(title, "file")}` } }),
};

const conditionalPuts: Topic = {
  label: "Delta Writers",
  isExtra: true,
  shown: (settings) => (settings.conditionalPuts === true ? "all use conditional puts" : "not confirmed"),
  async ask({ title }) {
    const choices = [
      { value: undefined, label: "No, or Not Sure", description: "Delta tables here are not changed" },
      { value: true, label: "Yes", description: "a writer that does not could overwrite a commit" },
    ];
    const prompt = "Does every writer of these Delta tables commit by conditional puts?";
    return { settings: { conditionalPuts: await pick({ title, prompt, choices }) } };
  },
};

export const SPARK: Topic = {
  label: "Spark",
  isExtra: true,
  shown: ({ spark }) => spark?.url ?? "None",
  async ask({ title, settings: { spark } }) {
    const prompt = "The Spark Connect endpoint. Leave it empty to have none";
    const shape = shaped(/^sc:\/\/[^/\s]+\S*$/, "sc://host:15002/;use_ssl=true");
    const url = await askText(title, { prompt, ...shape, mayBeEmpty: true }, spark?.url);
    if (url === undefined) return { settings: { spark: undefined } };
    const naming = {
      prompt: "What Spark calls this catalog, if not by the connection's name",
      mayBeEmpty: true,
    };
    const catalog = await askText(title, naming, spark?.catalog);
    const sparkToken = (await askSecret(title, "Spark's token. Leave it empty to use none", true)).trim();
    return { settings: { spark: { url, catalog } }, secrets: { sparkToken } };
  },
};

const catalogName = text("Catalog Name", "catalog", {
  prompt: "The catalog's name in the database, if it is not the connection's",
  mayBeEmpty: true,
});

const newTables = text("Warehouse", "warehouse", {
  prompt: "Where new tables go. Leave it empty if none will be made",
  example: "s3://bucket/warehouse",
  mayBeEmpty: true,
});

interface ConnectionType {
  readonly type: string;
  readonly label: string;
  readonly description: string;
  readonly topics: readonly Topic[];
}

/** By the `kind` that the server gives a connection. */
export const CONNECTION_TYPES: Readonly<Record<string, ConnectionType>> = {
  REST: {
    type: "rest",
    label: "Iceberg REST Catalog",
    description: "Polaris, Lakekeeper, Nessie, Unity, S3 Tables",
    topics: [
      text("Address", "uri", { prompt: "The catalog's address", ...web("https://host/api/catalog") }),
      text("Warehouse", "warehouse", { prompt: "The warehouse, if the catalog needs one", mayBeEmpty: true }),
      prefix,
      signIn,
      store,
      encryption,
      SPARK,
    ],
  },
  Glue: {
    type: "glue",
    label: "AWS Glue",
    description: "Iceberg tables in the Data Catalog",
    topics: [
      glueCredentials,
      text("Region", "region", REGION),
      { ...newTables, isExtra: true },
      { ...store, isExtra: true },
      encryption,
      SPARK,
    ],
  },
  S3: {
    type: "s3",
    label: "S3 Bucket",
    description: "folders of Delta or Iceberg tables, with no catalog",
    topics: [
      text("Address", "uri", {
        prompt: "The bucket, or a prefix in it",
        ...shaped(/^s3[an]?:\/\/[^/\s]+/, "s3://bucket/prefix"),
      }),
      store,
      encryption,
      conditionalPuts,
      SPARK,
    ],
  },
  PostgreSQL: {
    type: "sql",
    label: "PostgreSQL Catalog",
    description: "Iceberg's JDBC catalog, or PyIceberg's SQL catalog",
    topics: [
      text("Address", "uri", {
        prompt: "The database's address",
        ...shaped(/^postgres(ql)?:\/\/\S+$/, "postgresql://user@host:5432/database"),
      }),
      password,
      catalogName,
      newTables,
      store,
      encryption,
      SPARK,
    ],
  },
  SQLite: {
    type: "sql",
    label: "SQLite Catalog",
    description: "one in the workspace is found without this",
    topics: [databaseFile, catalogName, newTables, { ...store, isExtra: true }, encryption, SPARK],
  },
};
