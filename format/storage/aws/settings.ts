// The settings, secrets, questions and PyIceberg keys that S3, Glue and a REST catalog's SigV4 share.
import { type Environment, type Properties, type Secrets, defineSchema } from "../connection/connection";
import { type ConnectionQuestion, askSecret, askSetting } from "../connection/questions";
import { awsProfiles } from "./credentials";

export const awsSchema = defineSchema(({ text }) => ({
  region: text.optional(),
  profile: text.optional().describe("A profile of ~/.aws/config. By default, AWS's usual variables decide."),
}));

/**
 * The two consents record that the user chose, in the editor, to have their own credentials sign for the catalog or
 * for its files. They are kept as secrets so that they lapse when an address changes, and no file can hold them.
 */
export const AWS_SECRETS = [
  "accessKeyId",
  "secretAccessKey",
  "sessionToken",
  "catalogConsent",
  "storageConsent",
];

export const AWS_DEFAULTS = "AWS's usual variables and files";

export function askRegion(path: string, value: string | undefined): ConnectionQuestion {
  const prompt = "The AWS region. Leave it empty for the profile's";
  return askSetting(path, prompt, { value, example: "us-east-1", mayBeEmpty: true });
}

/** `profilePath` is the setting that takes a chosen profile. */
export async function askAwsCredentials(
  environment: Environment,
  profilePath: string,
  target: string,
  description = AWS_DEFAULTS,
): Promise<ConnectionQuestion> {
  const setsFor = (profile: string | null): Record<string, unknown> => ({
    [`settings.${profilePath}`]: profile,
    ...{ "secrets.accessKeyId": "", "secrets.secretAccessKey": "", "secrets.sessionToken": "" },
  });
  const secretKey = askSecret("secretAccessKey", "The secret access key");
  // Only temporary keys start with ASIA, and they are of no use without their token.
  const followUps = [
    { matches: "^ASIA", questions: [secretKey, askSecret("sessionToken", "The session token")] },
    { matches: "", questions: [secretKey] },
  ];
  const questions = [askSecret("accessKeyId", "The access key id", { isSecret: false, followUps })];
  const profiles = await awsProfiles(environment);
  return {
    kind: "choice",
    prompt: `Choose the credentials for ${target}`,
    choices: [
      { label: "Keep the Stored Key", keeps: "accessKeyId" },
      { label: "Default", description, sets: setsFor(null) },
      {
        label: "Access Key…",
        description: "kept in the editor's secret storage",
        sets: setsFor(null),
        questions,
      },
      ...profiles.map((label) => ({ label, section: "AWS profiles", sets: setsFor(label) })),
    ],
  };
}

/** In PyIceberg, a service's own key comes before the `client.` one that all share. No service takes another's. */
export function awsProperties(
  properties: Properties,
  service: string,
): { region?: string; profile?: string; keys: Secrets } {
  const get = (name: string): string | undefined =>
    properties.get(`${service}.${name}`) ?? properties.get(`client.${name}`);
  return {
    region: get("region"),
    profile: get("profile-name"),
    keys: {
      accessKeyId: get("access-key-id"),
      secretAccessKey: get("secret-access-key"),
      sessionToken: get("session-token"),
    },
  };
}
