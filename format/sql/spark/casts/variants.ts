// Casts to and from variants.
import { untranslated } from "../values/errors";
import type { Caster } from "./conversion";

export const variantCasts: Caster = ({ type }, to) => {
  if (type.kind === "variant" || to.kind === "variant") throw untranslated("a cast to or from a variant");
  return undefined;
};
