// The OAuth2 client-credentials grant. A token is renewed by asking again, which every token server allows.
import { denial } from "../../base/errors";
import { httpUrl } from "../errors";
import { type HttpContext, exchange, failureOf, replyText } from "./http";
import { Renewing } from "../../storage/remote/renewing";
import type { RestOptions } from "./settings";

export function oauthToken(
  http: HttpContext,
  base: string,
  { credential, serverUri, scope, audience, resource, basic = false }: NonNullable<RestOptions["oauth2"]>,
  catalogHeaders: Readonly<Record<string, string>>,
): Renewing<string> {
  const url = httpUrl(serverUri ?? `${base}/v1/oauth/tokens`, "The OAuth2 server's URI");
  const colon = credential.indexOf(":");
  const secret = credential.slice(colon + 1);
  const form = new URLSearchParams({
    grant_type: "client_credentials",
    ...(!basic && {
      ...(colon >= 0 && { client_id: credential.slice(0, colon) }),
      client_secret: secret,
      scope: "catalog",
    }),
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(resource && { resource }),
  });
  const encoded = Buffer.from(credential).toString("base64");
  const headers = {
    // A header may choose the realm or tenant whose token this is.
    ...(basic ? { authorization: `Basic ${encoded}` } : catalogHeaders),
    "content-type": "application/x-www-form-urlencoded",
    accept: "application/json",
  };
  http.secrets
    .add(encoded)
    .add(secret)
    .add(new URLSearchParams({ "": secret }).toString().slice(1));

  return new Renewing(async () => {
    const reply = await exchange(http, { method: "POST", url, headers, body: form.toString() });
    const token = reply.body?.access_token;
    if (reply.status === 200 && typeof token === "string") {
      http.secrets.add(token);
      return { value: token, expiresMs: Date.now() + 1000 * (Number(reply.body?.expires_in) || Infinity) };
    }
    if (![200, 400, 401, 404].includes(reply.status)) throw failureOf(reply, url, http);
    throw denial(
      `${url.origin}${url.pathname} gave no token for the OAuth2 credential (${replyText(reply, http)}).`,
      "Check the client id, the secret, the scope and the address of the token server.",
    );
  });
}
