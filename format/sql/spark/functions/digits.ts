// A number as exact decimal digits, for the functions that print one.
import { decimalText } from "../../../model/value";
import { untranslated } from "../values/errors";

/** The sign is apart, since Java prints it even where the digits round to zero. */
export interface Digits {
  readonly isNegative: boolean;
  readonly unscaled: bigint;
  readonly scale: number;
}

export function digitsOfDecimal(unscaled: bigint, scale: number): Digits {
  return { isNegative: unscaled < 0n, unscaled: unscaled < 0n ? -unscaled : unscaled, scale };
}

/** The shortest digits that identify a finite number, which are those that Java starts from. */
export function digitsOfDouble(value: number): Digits {
  // From here on, Java 17 may print more digits than it needs, and Java 21 does not.
  if (Math.abs(value) > 2 ** 53) throw untranslated("the digits of a floating-point number above 9E15");
  const [mantissa = "", exponent] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  return {
    isNegative: value < 0 || Object.is(value, -0),
    unscaled: BigInt(digits),
    scale: digits.length - 1 - Number(exponent),
  };
}

/** The digits before and after the point. `tieGoesUp` is given what would be kept of a value that is halfway. */
export function rounded(
  { unscaled, scale }: Digits,
  places: number,
  tieGoesUp: (kept: bigint) => boolean,
): [whole: string, fraction: string] {
  const unit = 10n ** BigInt(Math.abs(scale - places));
  let kept = scale <= places ? unscaled * unit : unscaled / unit;
  const excess = scale <= places ? -1n : 2n * (unscaled % unit) - unit;
  if (excess > 0n || (excess === 0n && tieGoesUp(kept))) kept++;
  const [whole = "", fraction = ""] = decimalText(kept, places).split(".");
  return [whole, fraction];
}

export function grouped(digits: string, size = 3): string {
  return digits.replace(/./g, (digit, at: number) =>
    at > 0 && (digits.length - at) % size === 0 ? `,${digit}` : digit,
  );
}
