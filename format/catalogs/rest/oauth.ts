// The OAuth2 client-credentials grant. A token is renewed by asking again, which every token server allows.
import { TableError } from "../../base/errors";
import type { OAuth2Options } from "../catalog";
import { type Line, exchange, failureOf, httpUrl, replyText } from "./http";
import { Renewing } from "../../storage/remote/renewing";

export function oauthToken(
  line: Line,
  base: string,
  { credential, serverUri, scope, audience, resource, basic = false }: OAuth2Options,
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
  line.secrets
    .add(encoded)
    .add(secret)
    .add(new URLSearchParams({ "": secret }).toString().slice(1));

  return new Renewing(async () => {
    const reply = await exchange(line, { method: "POST", url, headers, body: form.toString() });
    const token = reply.body?.access_token;
    if (reply.status === 200 && typeof token === "string") {
      line.secrets.add(token);
      return { value: token, expiresMs: Date.now() + 1000 * (Number(reply.body?.expires_in) || Infinity) };
    }
    if (![200, 400, 401, 404].includes(reply.status)) throw failureOf(reply, url, line);
    throw new TableError({
      code: "io",
      message: `${url.origin}${url.pathname} gave no token for the OAuth2 credential (${replyText(reply, line)}).`,
      remedy: "Check the client id, the secret, the scope and the address of the token server.",
    });
  });
}
