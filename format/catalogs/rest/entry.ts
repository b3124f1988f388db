// A catalog that follows Iceberg's REST specification.
import { awsSigner } from "../../storage/aws/credentials";
import { AWS_SECRETS, askAwsCredentials, askRegion } from "../../storage/aws/settings";
import type { Environment } from "../../storage/connection/connection";
import { missingSecret } from "../../storage/connection/secret-variables";
import {
  HTTP_WORDING,
  type Topic,
  askSecret,
  askSetting,
  settingTopic,
} from "../../storage/connection/questions";
import { STORES, sectionOf } from "../../storage/registry/stores";
import type { CatalogEntry } from "../catalog-entry";
import { restPyiceberg } from "./pyiceberg";
import { type RestOptions, type RestSettings, URI_CORRECTIONS, restSchema } from "./settings";

const SIGN_INS = {
  none: "None",
  token: "Bearer Token",
  oauth2: "OAuth2 Client",
  sigv4: "AWS Signature (SigV4)",
};

async function signInTopic(settings: Partial<RestSettings>, environment: Environment): Promise<Topic> {
  const { uri, auth = "none", oauth2, sigv4 } = settings;
  const [, hostService, hostRegion] = /\/\/(\w+)\.([\w-]+)\.amazonaws\.com/.exec(uri ?? "") ?? [];
  const byOauth2 = [
    askSecret("credential", "The client id", { isSecret: false }),
    askSecret("credential", "The client secret", { appendsWith: ":" }),
    askSetting("oauth2.serverUri", "The token endpoint. Leave it empty for the catalog's own", {
      value: oauth2?.serverUri,
      ...HTTP_WORDING,
      example: "https://login.example.com/oauth/token",
      mayBeEmpty: true,
    }),
    askSetting("oauth2.scope", "The scope, if one is needed", {
      value: oauth2?.scope,
      example: "PRINCIPAL_ROLE:ALL",
      mayBeEmpty: true,
    }),
  ];
  const bySigv4 = [
    askSetting("sigv4.service", "The service to sign for", {
      value: sigv4?.service ?? hostService,
      example: "s3tables, glue or execute-api",
    }),
    askRegion("sigv4.region", sigv4?.region ?? hostRegion),
    await askAwsCredentials(environment, "sigv4.profile", uri ?? "AWS"),
  ];
  const choices = [
    { label: SIGN_INS.none },
    {
      label: SIGN_INS.token,
      sets: { "settings.auth": "token" },
      questions: [askSecret("token", "The token")],
    },
    {
      label: SIGN_INS.oauth2,
      sets: { "settings.auth": "oauth2", "settings.oauth2": oauth2 },
      questions: byOauth2,
    },
    {
      label: SIGN_INS.sigv4,
      sets: { "settings.auth": "sigv4", "secrets.catalogConsent": "yes" },
      questions: bySigv4,
    },
  ];
  return {
    label: "Sign-in",
    current: SIGN_INS[auth],
    sets: {
      "settings.auth": null,
      "settings.oauth2": null,
      "settings.sigv4": null,
      "secrets.token": "",
      "secrets.credential": "",
    },
    questions: [{ kind: "choice", prompt: "Choose how to sign in", choices }],
  };
}

export const restEntry: CatalogEntry<RestSettings, RestOptions> = {
  type: "rest",
  description: "An Iceberg REST catalog.",
  schema: restSchema,
  secrets: ["token", "credential", ...AWS_SECRETS],
  pyiceberg: restPyiceberg,
  uriCorrections: URI_CORRECTIONS,

  async forms(settings, environment) {
    const { uri, warehouse, prefix, auth } = settings;
    const address = {
      ...HTTP_WORDING,
      value: uri,
      corrections: URI_CORRECTIONS,
      example: "https://host/api/catalog",
    };
    const routes =
      "The prefix of the catalog's routes, such as Nessie's branch. Leave it empty for the catalog's own";
    const choosing = "The warehouse, if the catalog needs one";
    return [
      {
        ...{ kind: "REST", label: "Iceberg REST Catalog", rank: 1, vendsCredentials: true },
        description: "Polaris, Lakekeeper, Nessie, Unity, S3 Tables",
        sharesKeysWith: auth === "sigv4" ? "s3" : undefined,
        topics: [
          settingTopic("Address", "uri", "The catalog's address", address),
          settingTopic("Warehouse", "warehouse", choosing, { value: warehouse, mayBeEmpty: true }),
          { ...settingTopic("Prefix", "prefix", routes, { value: prefix, mayBeEmpty: true }), isExtra: true },
          await signInTopic(settings, environment),
        ],
      },
    ];
  },

  describe: ({ uri, warehouse, prefix, oauth2, sigv4 }) => ({
    kind: "REST",
    target: uri,
    addresses: [uri, oauth2?.serverUri],
    identity: [uri, warehouse, prefix],
    storeDefaults: { s3: { region: sigv4?.region, profile: sigv4?.profile } },
  }),

  async resolve(context) {
    const { name, settings, secrets } = context;
    const { auth, oauth2, sigv4, uri } = settings;
    const { token, credential } = secrets;
    if (auth === "token" && token === undefined) throw missingSecret(name, "token", "a token");
    if (auth === "oauth2" && credential === undefined)
      throw missingSecret(name, "credential", "a client id and secret");
    const usesOauth = credential !== undefined && auth !== "token";
    // The keys that the catalog vends in return for a signature are sent to the store.
    const endpoints = { catalog: uri, storage: context.storeAddresses };
    return {
      ...settings,
      connection: context.isFromPyiceberg ? undefined : name,
      token: usesOauth ? undefined : token,
      oauth2: usesOauth ? { ...oauth2, credential } : undefined,
      sigv4:
        auth === "sigv4" ? { ...sigv4, ...(await awsSigner(context, sigv4?.profile, endpoints)) } : undefined,
      ignoredDefaults: STORES.flatMap((store) => store.ownProperties?.(sectionOf(settings, store)) ?? []),
    };
  },
  open: async (options, storage) => (await import("./catalog")).restCatalog(options, storage),
};
