declare module "avsc/lib/utils.js" {
  /** A read past the end throws nothing, and leaves `pos` beyond the buffer. */
  export interface Tap {
    readonly buf: Buffer;
    pos: number;
    readLong(): number;
    skipBytes(): void;
  }
  const utils: { readonly Tap: new (buf: Buffer, pos: number) => Tap };
  export default utils;
}
