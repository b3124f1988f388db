// Amazon S3, and the stores that are compatible with it.
import { awsSigner } from "../aws/credentials";
import { AWS_DEFAULTS, AWS_SECRETS, askAwsCredentials, awsProperties, awsSchema } from "../aws/settings";
import { type SettingsOf, defineSchema } from "../connection/connection";
import { PYTHON_TRUE, type PyicebergMapping } from "../connection/pyiceberg";
import {
  type ConnectionChoice,
  HTTP_WORDING,
  type Topic,
  askSecret,
  askSetting,
} from "../connection/questions";
import type { StoreEntry } from "../connection/store-entry";
import { SSE_PROPERTY, SSE_TYPES, type Sse, sseIn } from "./encryption";
import type { S3Options } from "./options";
import { deleteRefusal, vendedOptions } from "./vended";

const schema = defineSchema((kit) => ({
  endpoint: kit.http.optional().describe("For MinIO and other stores that are not AWS."),
  ...awsSchema(kit),
  pathStyle: kit.z.boolean().optional().describe("By default, true when there is an endpoint."),
  sse: kit.z
    .strictObject({
      type: kit.z.enum(SSE_TYPES).describe("For custom, the key is the connection's secret sseKey."),
      key: kit.text
        .optional()
        .describe("For kms and dsse-kms, the key's id or ARN. By default, AWS's own for S3."),
    })
    .refine(
      ({ type, key }) => key === undefined || type.endsWith("kms"),
      "takes a key only for KMS, and a customer key is a secret, which no settings file may hold",
    )
    .optional()
    .describe("The server-side encryption of every file that is written."),
}));

type S3Settings = SettingsOf<typeof schema>;

function encryptionTopic(sse: Sse | undefined): Topic {
  const prompt = "The KMS key's id or ARN. Leave it empty for AWS's own";
  const kms = [askSetting("s3.sse.key", prompt, { value: sse?.key, mayBeEmpty: true })];
  const custom = [askSecret("sseKey", "The 256-bit key, in Base64")];
  const options: (ConnectionChoice & Partial<Sse>)[] = [
    { label: "Default", description: "as the catalog or the bucket says" },
    { type: "s3", label: "SSE-S3", description: "with keys that the store manages" },
    { type: "kms", label: "SSE-KMS", description: "with a key in KMS", questions: kms },
    { type: "dsse-kms", label: "DSSE-KMS", description: "in two layers, with a key in KMS", questions: kms },
    {
      type: "custom",
      label: "SSE-C",
      description: "with a key of yours, which reads need too",
      questions: custom,
    },
  ];
  const choices = options.map(({ type, ...choice }) => ({
    ...choice,
    sets: { "settings.s3.sse": type === undefined ? null : { type }, "secrets.sseKey": "" },
  }));
  return {
    label: "Encryption",
    isExtra: true,
    current: options.find(({ type }) => type === sse?.type)?.label,
    questions: [{ kind: "choice", prompt: "Choose how the store encrypts new files", choices }],
  };
}

const ROLE = {
  limit: "assumes a role only through an AWS profile",
  remedy: "Put role_arn in a profile of ~/.aws/config, and give its name as s3.profile-name.",
};

const pyiceberg: PyicebergMapping<S3Settings> = {
  unsupported: [
    { key: "s3.role-arn", ...ROLE },
    { key: "client.role-arn", ...ROLE },
    { key: "s3.anonymous", when: PYTHON_TRUE, limit: "signs every request to S3" },
    { key: "s3.signer", limit: "cannot have requests signed remotely" },
    { key: "s3.proxy-uri", limit: "uses no proxy" },
  ],
  secretKeys: /\.(secret-access-key|session-token)$|^s3\.sse\.key$/,
  translate({ properties }) {
    const isOn = (key: string): boolean => PYTHON_TRUE.test(properties.get(key) ?? "");
    const { region, profile, keys } = awsProperties(properties, "s3");
    const [endpoint, sse] = [properties.get("s3.endpoint"), sseIn(properties)];
    const isCustom = sse?.type === "custom";
    return {
      settings: {
        endpoint,
        profile,
        region: isOn("s3.resolve-region") && endpoint === undefined ? undefined : region,
        pathStyle: isOn("s3.force-virtual-addressing") ? false : undefined,
        sse: isCustom ? { type: sse.type } : sse,
      },
      secrets: { ...keys, sseKey: isCustom ? sse.key : undefined },
    };
  },
};

export const s3Entry: StoreEntry<S3Settings, S3Options> = {
  type: "s3",
  schemes: ["s3", "s3a", "s3n"],
  displayName: "S3",
  description: "A bucket or a prefix, whose folders are searched for tables.",
  form: { label: "S3 Bucket", description: "folders of Delta or Iceberg tables, with no catalog", rank: 3 },
  uri: {
    pattern: /^s3[an]?:\/\/[^/\s]+/,
    example: "s3://bucket/prefix",
    prompt: "The bucket, or a prefix in it",
    namesBucket: true,
  },
  needsConditionalPuts: true,
  schema,
  secrets: [...AWS_SECRETS, "sseKey"],
  pyiceberg,

  async topics({ endpoint, profile, sse }, environment, catalog) {
    const prompt = "The S3 endpoint, for MinIO or another store that is not AWS. Otherwise leave it empty";
    const address = { ...HTTP_WORDING, example: "http://localhost:9000", mayBeEmpty: true };
    const usual = catalog?.vendsCredentials
      ? `those that the catalog gives, or ${AWS_DEFAULTS}`
      : AWS_DEFAULTS;
    const credentials = await askAwsCredentials(environment, "s3.profile", "the tables' files", usual);
    const storage: Topic = {
      label: "Storage",
      current: [endpoint ?? "Amazon S3", profile].filter(Boolean).join(", as "),
      sets: { "secrets.storageConsent": "yes" },
      questions: [
        askSetting("s3.endpoint", prompt, { ...address, value: endpoint }),
        ...(catalog?.sharesKeysWith === "s3" ? [] : [credentials]),
      ],
    };
    return [storage, encryptionTopic(sse)];
  },
  addresses: ({ endpoint }) => [endpoint],

  async resolve(context) {
    const { sse, ...settings } = context.settings;
    return {
      ...settings,
      bareUrl: context.bareUrl,
      ...(await awsSigner(context, settings.profile, { storage: [settings.endpoint] })),
      sse: sse?.type === "custom" ? { ...sse, key: context.secrets.sseKey } : sse,
    };
  },
  open: async (options) => (await import("./store")).s3Storage(options),

  vendedOptions,
  ownProperties: ({ sse }) => sse && SSE_PROPERTY,
  deleteRefusal,
};
