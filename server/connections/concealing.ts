// A server may quote a secret in its error, so known secrets are removed from every message and log line.

/** Hiding anything shorter would garble ordinary words. */
const SHORTEST = 6;

const known = new Set<string>();

export function conceal(secret: string): void {
  // The secret half of `client-id:secret` is also sent by itself.
  for (const text of [secret, secret.slice(secret.indexOf(":") + 1)])
    if (text.length >= SHORTEST) known.add(text).add(encodeURIComponent(text));
}

export function concealed(text: string): string {
  return [...known]
    .sort((left, right) => right.length - left.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
}
