// Floating-point numbers as text.

/** As Java prints it: `1.0`, and `1.5E7` from ten million or below 0.001. */
export function javaDoubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const isPlain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const text = isPlain ? String(value) : value.toExponential().replace(/e\+?/, "E");
  return text.includes(".") ? text : text.replace(/E|$/, ".0$&");
}
