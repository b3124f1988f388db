// A REST connection's keys in lakescope.json, and the options that its adapter takes.
import type { AwsOptions } from "../../storage/aws/credentials";
import { awsSchema } from "../../storage/aws/settings";
import { type AddressCorrection, MISSING_SCHEME } from "../../storage/connection/address";
import { type SettingsOf, defineSchema } from "../../storage/connection/connection";
import { SECRET_NAME } from "../../storage/connection/secret-variables";

/** People copy the address of a route, but the catalog's own ends before `/v1`. A `/v1` further up may be part of it. */
export const URI_CORRECTIONS: readonly AddressCorrection[] = [
  ...MISSING_SCHEME,
  [/(?<=\/\/.+)\/v1(\/config|\/oauth\/tokens|(\/[^/]+)?\/namespaces(\/[^?]*)?)?\/*(\?.*)?$/.source, ""],
];

export const restSchema = defineSchema(({ z, text, http, ...kit }) => ({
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
  sigv4: z.strictObject({ service: text.optional(), ...awsSchema({ z, text, http, ...kit }) }).optional(),
  headers: z
    .record(z.string(), z.string())
    .refine(
      (headers) => !Object.keys(headers).some((name) => SECRET_NAME.test(name)),
      "holds a secret, which no settings file may",
    )
    .optional(),
}));

export type RestSettings = SettingsOf<typeof restSchema>;

/** `prefix` and `namespaceSeparator` are already encoded. They come after the server's defaults, before its overrides. */
export interface RestOptions extends Omit<RestSettings, "auth"> {
  /** The connection, if the editor can change its address. */
  readonly connection?: string;
  readonly token?: string;
  /** The credential is `client-id:secret`. */
  readonly oauth2?: RestSettings["oauth2"] & { readonly credential: string };
  readonly sigv4?: AwsOptions & { readonly service?: string };
  /** The server's defaults that are left out, because the connection's own settings decide them. */
  readonly ignoredDefaults?: readonly RegExp[];
  /** How long the catalog may stay silent. A change is given four times as long. */
  readonly timeoutMs?: number;
}
