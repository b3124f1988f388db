// Casts to and from intervals.
import { untranslated } from "../values/errors";
import { isAnsiInterval, typeName } from "../values/types";
import type { Caster } from "./conversion";

export const intervalCasts: Caster = ({ type }, to) => {
  if ([type, to].some(isAnsiInterval)) throw untranslated(`a cast from ${typeName(type)} to ${typeName(to)}`);
  return undefined;
};
