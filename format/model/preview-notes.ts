// Lets the code that reads a statement's source files add lines to the preview of the change being planned.
import type { Plan } from "./plan";
import type { Preview } from "./preview";
import type { Scope, Work } from "./work";

export type PreviewNotes = Partial<Pick<Preview, "details" | "warnings">>;

const notesByScope = new WeakMap<Scope, PreviewNotes[]>();

export function addNotes(scope: Scope, notes: PreviewNotes): void {
  notesByScope.get(scope)?.push(notes);
}

/** Notes that are added in `inner` go to the same preview as those of `outer`. */
export function shareNotes(outer: Scope, inner: Scope): void {
  notesByScope.set(inner, notesByScope.get(outer) ?? []);
}

export function withNotes(plan: Plan, ...notes: readonly PreviewNotes[]): Plan {
  const { preview } = plan;
  const lines = (key: keyof PreviewNotes): string[] => [
    ...preview[key],
    ...new Set(notes.flatMap((each) => each[key] ?? [])),
  ];
  return { ...plan, preview: { ...preview, details: lines("details"), warnings: lines("warnings") } };
}

export async function planWithNotes(work: Work, build: (work: Work) => Promise<Plan>): Promise<Plan> {
  const scope = { ...work.scope };
  const notes: PreviewNotes[] = [];
  notesByScope.set(scope, notes);
  const plan = await build({ ...work, scope });
  return notes.length === 0 ? plan : withNotes(plan, ...notes);
}
