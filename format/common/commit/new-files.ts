import { TableError } from "../../base/errors";
import type { Outcome } from "../../model/plan";
import type { Storage } from "../../storage/storage";

/** The files that one commit has written so far. Only these may be deleted if it fails. */
export class NewFiles {
  readonly #locations: string[] = [];

  constructor(private readonly storage: Storage) {}

  /** Runs a commit, and deletes the files that it wrote unless it landed or may have. */
  static async during(storage: Storage, commit: (files: NewFiles) => Promise<Outcome>): Promise<Outcome> {
    const files = new NewFiles(storage);
    let mayHaveLanded = false;
    try {
      const outcome = await commit(files);
      mayHaveLanded = outcome.kind === "committed" || outcome.kind === "unknown";
      return outcome;
    } finally {
      if (!mayHaveLanded) await files.discard();
    }
  }

  /** The name must be unique. */
  async create(location: string, bytes: Uint8Array): Promise<void> {
    this.#locations.push(location);
    if (await this.storage.create(location, bytes, "unique")) return;
    this.#locations.splice(this.#locations.indexOf(location), 1);
    throw new TableError({
      code: "io",
      message: `${location} already exists.`,
      remedy: "Make the change again.",
    });
  }

  async adopt(localPath: string, location: string): Promise<void> {
    this.#locations.push(location);
    await this.storage.adopt(localPath, location);
  }

  /** Call only when the commit has definitely not landed. A file that stays is merely an orphan. */
  async discard(): Promise<void> {
    const locations = this.#locations.splice(0);
    if (locations.length > 0) await this.storage.deleteAll(locations).catch(() => undefined);
  }
}
