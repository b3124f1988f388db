// The questions of Add and Edit Connection. They are plain data, so that the editor can ask those of any entry.
import { type AddressCorrection, MISSING_SCHEME } from "./address";

/** Where an answer goes, such as `settings.oauth2.scope` or `secrets.token`. */
type AnswerPath = `${"settings" | "secrets"}.${string}`;

export interface QuestionList {
  /** Applied before the questions are asked. Null removes a setting, and an empty secret is forgotten. */
  readonly sets?: Readonly<Record<AnswerPath, unknown>>;
  readonly questions?: readonly ConnectionQuestion[];
}

interface ConnectionText {
  readonly kind: "text";
  readonly answer: AnswerPath;
  readonly prompt: string;
  readonly value?: string;
  readonly example?: string;
  /** A regular expression for an address, which also may not hold a password. */
  readonly pattern?: string;
  /** If they change the answer, the result is offered in its place. */
  readonly corrections?: readonly AddressCorrection[];
  readonly mayBeEmpty?: boolean;
  readonly isSecret?: boolean;
  readonly keepsSpaces?: boolean;
  /** Appends the answer to the one that is there already, after this separator. */
  readonly appendsWith?: string;
  /** The first whose regular expression matches the answer is asked next. */
  readonly followUps?: readonly (QuestionList & { readonly matches: string })[];
}

export interface ConnectionChoice extends QuestionList {
  readonly label: string;
  readonly description?: string;
  readonly section?: string;
  /** It is offered only to a connection that has this secret stored. */
  readonly keeps?: string;
}

export type ConnectionQuestion =
  | ConnectionText
  | { readonly kind: "choice"; readonly prompt: string; readonly choices: readonly ConnectionChoice[] }
  /** The answer is the chosen file's path, after `prefix`. */
  | { readonly kind: "file"; readonly answer: AnswerPath; readonly prefix: string };

/** One item of Edit Connection. It is made for the answers so far, and made again after each topic. */
export interface Topic extends QuestionList {
  readonly label: string;
  /** The present answer, which is never a secret. */
  readonly current?: string;
  /** Whether Add Connection leaves it out. */
  readonly isExtra?: boolean;
}

/** One choice of Add Connection. */
export interface Form {
  /** The display name of the connections that it makes, such as `REST`. */
  readonly kind: string;
  readonly label: string;
  readonly description: string;
  /** Its place among the choices. Without one, it comes last. */
  readonly rank?: number;
  readonly topics: readonly Topic[];
}

export interface CatalogForm extends Form {
  /** Whether Add Connection leaves out the stores' topics. */
  readonly isStorageExtra?: boolean;
  readonly vendsCredentials?: boolean;
  /** The type of a store that uses the keys which this form asks for, and so does not ask again. */
  readonly sharesKeysWith?: string;
}

type Wording = Omit<ConnectionText, "kind" | "answer" | "prompt">;

export const HTTP_ADDRESS = /^https?:\/\/[^/\s]+\S*$/;

export const HTTP_WORDING = { pattern: HTTP_ADDRESS.source, corrections: MISSING_SCHEME };

export function askSetting(path: string, prompt: string, wording: Wording = {}): ConnectionText {
  return { kind: "text", answer: `settings.${path}`, prompt, ...wording };
}

export function askSecret(name: string, prompt: string, wording: Wording = {}): ConnectionText {
  return { kind: "text", answer: `secrets.${name}`, prompt, isSecret: true, ...wording };
}

/** A topic that asks for one setting, whose present value is `wording.value`. */
export function settingTopic(label: string, path: string, prompt: string, wording: Wording): Topic {
  return { label, current: wording.value, questions: [askSetting(path, prompt, wording)] };
}
