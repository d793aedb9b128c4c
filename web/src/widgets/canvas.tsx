import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { cancelNextFrame, onNextFrame } from "../base/frames.ts";
import { type Theme, theme } from "../base/theme.ts";

/** A cleared canvas, scaled so that units are CSS pixels. */
export interface Paper {
  readonly pen: CanvasRenderingContext2D;
  readonly width: number;
  readonly height: number;
  readonly theme: Theme;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

type Props = Omit<JSX.HTMLAttributes<HTMLCanvasElement>, "ref"> & {
  /** Runs again after each render and resize, and when a signal that it read has changed. Not while off screen. */
  readonly draw: (paper: Paper) => void;
  /** What a screen reader says. Without it, the canvas is taken for decoration. */
  readonly label?: string;
};

/** Fills its parent, which must be positioned. */
export function Canvas({ draw, label, ...attributes }: Props): JSX.Element {
  const element = useRef<HTMLCanvasElement>(null);
  const painter = useMemo(() => new Painter(), []);
  useEffect(() => (element.current ? painter.attach(element.current) : undefined), [painter]);
  useLayoutEffect(() => painter.use(draw));
  const meaning = label === undefined ? { "aria-hidden": true } : ({ role: "img", "aria-label": label } as const);
  return <canvas ref={element} class="fill" {...meaning} {...attributes} />;
}

export function pointOf(event: MouseEvent): Point {
  const box = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

class Painter {
  private canvas: HTMLCanvasElement | null = null;
  private draw: Props["draw"] = () => {};
  private size = { width: 0, height: 0 };
  private isOnScreen = true;
  private isPrepared = false;
  private stopWatching = (): void => {};

  use(draw: Props["draw"]): void {
    this.draw = draw;
    onNextFrame(this.paint);
  }

  attach(canvas: HTMLCanvasElement): () => void {
    this.canvas = canvas;
    const resizes = new ResizeObserver(([entry]) => {
      if (entry) this.size = entry.contentRect;
      this.paint();
    });
    const scrolls = new IntersectionObserver((entries) => {
      this.isOnScreen = entries.at(-1)?.isIntersecting ?? true;
      onNextFrame(this.paint);
    });
    resizes.observe(canvas);
    scrolls.observe(canvas);
    return () => {
      resizes.disconnect();
      scrolls.disconnect();
      this.stopWatching();
      cancelNextFrame(this.paint);
      this.canvas = null;
    };
  }

  private readonly paint = (): void => {
    this.stopWatching();
    const pen = this.canvas?.getContext("2d");
    if (!pen || !this.isOnScreen || this.size.width < 1 || this.size.height < 1) return;
    // The first run draws, and so finds what the picture depends on. A second means that the picture is stale.
    let isDrawn = false;
    this.stopWatching = effect(() => {
      if (isDrawn) onNextFrame(this.paint);
      else this.draw(this.freshPaper(pen));
      isDrawn = true;
    });
  };

  private freshPaper(pen: CanvasRenderingContext2D): Paper {
    const { width, height } = this.size;
    const [columns, rows] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (pen.canvas.width !== columns || pen.canvas.height !== rows || !this.isPrepared) {
      this.isPrepared = true;
      Object.assign(pen.canvas, { width: columns, height: rows });
      pen.font = theme.value.font;
      pen.textBaseline = "middle";
      // No ligatures, as in the style sheet.
      pen.textRendering = "optimizeSpeed";
    }
    // Going back to a saved state is far cheaper than setting the font again.
    pen.restore();
    pen.save();
    pen.clearRect(0, 0, columns, rows);
    pen.scale(devicePixelRatio, devicePixelRatio);
    return { pen, width, height, theme: theme.value };
  }
}
