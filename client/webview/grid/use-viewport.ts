import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { HEADER_HEIGHT, scaleOf } from "./geometry";
import { clamp } from "./selection";

interface Viewport {
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly width: number;
  /** Of the rows alone, below the header. */
  readonly height: number;
  readonly contentHeight: number;
  /** In true pixels, which are not those of the scroll bar when there are very many rows. */
  readonly top: number;
  readonly left: number;
  readonly scrollTo: (top: number, left: number) => void;
  readonly onScroll: () => void;
  readonly onWheel: (event: WheelEvent) => void;
}

export function useViewport(rows: number, headerHeight = HEADER_HEIGHT): Viewport {
  const scroller = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [offset, setOffset] = useState({ top: 0, left: 0 });
  const { height: contentHeight, maxTop, ratio } = scaleOf(rows, size.height);
  const top = Math.min(offset.top, maxTop);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { clientWidth = 0, clientHeight = 0 } = entry?.target ?? {};
      setSize({ width: clientWidth, height: Math.max(0, clientHeight - headerHeight) });
    });
    if (scroller.current !== null) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  // When the count of rows arrives, the same rows stay in view and the scroll bar moves.
  useLayoutEffect(() => scroller.current?.scrollTo({ top: top / ratio }), [ratio]);

  const scrollTo = (wantedTop: number, left: number): void => {
    const next = clamp(wantedTop, 0, maxTop);
    scroller.current?.scrollTo({ top: next / ratio, left });
    setOffset({ top: next, left: scroller.current?.scrollLeft ?? 0 });
  };

  return {
    scroller,
    ...size,
    contentHeight,
    top,
    left: offset.left,
    scrollTo,
    onScroll() {
      const { scrollTop = 0, scrollLeft: left = 0 } = scroller.current ?? {};
      // The scroll bar is less precise than the offset, so the offset follows it only once the two differ.
      setOffset((last) => {
        const agrees = ratio > 1 && Math.abs(scrollTop - last.top / ratio) < 1;
        return { top: agrees ? last.top : scrollTop * ratio, left };
      });
    },
    onWheel(event) {
      if (ratio === 1 || event.shiftKey || event.ctrlKey) return;
      event.preventDefault();
      scrollTo(top + event.deltaY, offset.left + event.deltaX);
    },
  };
}
