// Lets the code that reads a statement's source files add lines to the preview of the change being planned.
import type { Plan, Preview } from "./plan";
import type { Scope, Work } from "./work";

export type Notes = Partial<Pick<Preview, "details" | "warnings">>;

const notesByScope = new WeakMap<Scope, Notes[]>();

export function addNotes(scope: Scope, notes: Notes): void {
  notesByScope.get(scope)?.push(notes);
}

export function withNotes(plan: Plan, ...notes: readonly Notes[]): Plan {
  const { preview } = plan;
  const lines = (key: keyof Notes): string[] => [
    ...preview[key],
    ...new Set(notes.flatMap((each) => each[key] ?? [])),
  ];
  return { ...plan, preview: { ...preview, details: lines("details"), warnings: lines("warnings") } };
}

export async function planWithNotes(work: Work, build: (work: Work) => Promise<Plan>): Promise<Plan> {
  const scope = { ...work.scope };
  const notes: Notes[] = [];
  notesByScope.set(scope, notes);
  const plan = await build({ ...work, scope });
  return notes.length === 0 ? plan : withNotes(plan, ...notes);
}
