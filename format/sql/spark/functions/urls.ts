// URLs, as Java's URLEncoder, URLDecoder and URI read them.
import { invalid } from "../../../base/errors";
import { untranslated } from "../values/errors";
import { STRING } from "../values/types";
import { type Functions, type SparkFunction, nativeFunction, sqlFunction } from "./definition";

/** Undefined for a % that two hexadecimal digits do not follow. */
function urlDecode(text: string): string | undefined {
  // Java reads the two characters as a number, which may have a sign, or the digits of another script.
  if (/%(\+[\da-f]|-0|.?(?!\d)\p{Nd})/iu.test(text)) throw untranslated(`url_decode of ${text.slice(0, 80)}`);
  if (/%(?![\da-f]{2})/i.test(text)) return undefined;
  return text.replaceAll("+", " ").replace(/(%..)+/g, (run) => {
    // Java replaces an encoded surrogate by one character, and Node.js by three.
    if (/%ed%[ab]/i.test(run)) throw untranslated("url_decode of half a character");
    return Buffer.from(run.replaceAll("%", ""), "hex").toString();
  });
}

const URL_PARTS = /^(?:([^:/?#]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s;
const NEVER_ALLOWED = /[\p{Cc}\p{Z}"<>\\^`{|}]|%(?![\da-fA-F]{2})|#.*#/u;
const SERVER = /^(?:([^@]*)@)?([A-Za-z\d.-]+)(?::(\d*))?$/;

function isHost(name: string): boolean {
  if (/^\d+(\.\d+){3}$/.test(name)) return name.split(".").every((part) => Number(part) < 256);
  const labels = name.replace(/\.$/, "").split(".");
  return (
    labels.every((label) => !/^$|^-|-$/.test(label)) &&
    (labels.length === 1 || /^[A-Za-z]/.test(labels.at(-1) ?? ""))
  );
}

/** By Spark's names for them. Undefined if Java would not accept the URL. */
function partsOf(url: string): Readonly<Record<string, string | undefined>> | undefined {
  const [, PROTOCOL, authority, PATH = "", QUERY, REF] = URL_PARTS.exec(url) ?? [];
  if (/[[\]]/.test(authority ?? "")) throw untranslated("parse_url of an IPv6 address");
  if (NEVER_ALLOWED.test(url) || !/^[A-Za-z][A-Za-z\d+.-]*$/.test(PROTOCOL ?? "a")) return undefined;
  // As in mailto:name, what follows the scheme has no parts.
  if (PROTOCOL !== undefined && authority === undefined && !PATH.startsWith("/"))
    return PATH === "" && QUERY === undefined ? undefined : { PROTOCOL, REF };
  if (/[[\]]/.test(PATH) || (authority === "" && PATH === "" && (QUERY ?? REF) === undefined))
    return undefined;
  const [, USERINFO, HOST = "", port = ""] = SERVER.exec(authority ?? "") ?? [];
  const server = isHost(HOST) && Number(port) < 2 ** 31 ? { USERINFO, HOST } : {};
  const FILE = QUERY === undefined ? PATH : `${PATH}?${QUERY}`;
  return { PROTOCOL, AUTHORITY: authority === "" ? undefined : authority, ...server, PATH, QUERY, FILE, REF };
}

function queryValue(query: string | undefined, key: string): string | null {
  // Spark reads the key as a regular expression, in which a dot stands for any character.
  if (/[\\^$|?*+()[{]/.test(key)) throw untranslated(`parse_url with the key ${key.slice(0, 80)}`);
  return new RegExp(`(?:&|^)${key.replace(/[\]}]/g, "\\$&")}=([^&]*)`, "u").exec(query ?? "")?.[1] ?? null;
}

function parseUrl(isTry: boolean): SparkFunction {
  return nativeFunction("string, string, string?", STRING, (url: string, part: string, key?: string) => {
    if (key !== undefined && part !== "QUERY") return null;
    const parts = partsOf(url);
    if (parts === undefined && !isTry)
      throw invalid(
        `${url.slice(0, 80)} is not a URL.`,
        "Correct it, or use try_parse_url to get null for it.",
      );
    const value = parts !== undefined && Object.hasOwn(parts, part) ? parts[part] : undefined;
    return key === undefined ? (value ?? null) : queryValue(value, key);
  });
}

export const URLS: Functions = {
  url_encode: sqlFunction(
    "string",
    STRING,
    (text) => `replace(replace(replace(url_encode(${text}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  ),
  url_decode: nativeFunction("string", STRING, (text: string) => {
    const decoded = urlDecode(text);
    if (decoded !== undefined) return decoded;
    throw invalid(
      `${text.slice(0, 80)} has a % that starts no escape.`,
      "Correct it, or use try_url_decode to get null for it.",
    );
  }),
  try_url_decode: nativeFunction("string", STRING, (text: string) => urlDecode(text) ?? null),
  parse_url: parseUrl(false),
  try_parse_url: parseUrl(true),
};
