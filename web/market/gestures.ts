// What the mouse, fingers and keys mean on a chart. Places are in CSS pixels from the element's corner.

export interface Gestures {
  readonly pan: (pixels: number) => void;
  /** A factor above 1 shows more. */
  readonly zoom: (factor: number, x: number) => void;
  readonly point: (at: { readonly x: number; readonly y: number } | null) => void;
  readonly reset: () => void;
}

const ZOOM_PER_WHEEL_PIXEL = 0.002;
const PIXELS_PER_WHEEL_LINE = 16;
const KEY_ZOOM = 1.25;
const KEY_PAN_SHARE = 0.1;

export function listenForGestures(element: HTMLElement, gestures: Gestures): void {
  const pressed = new Map<number, number>();

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event.offsetX);
  });
  for (const name of ["pointerup", "pointercancel"] as const) {
    element.addEventListener(name, (event) => pressed.delete(event.pointerId));
  }
  element.addEventListener("pointerleave", () => gestures.point(null));
  element.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    gestures.point({ x, y });
    const before = pressed.get(pointerId);
    if (before === undefined || before === x) return;
    pressed.set(pointerId, x);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    if (other === undefined) gestures.pan(x - before);
    else gestures.zoom((Math.abs(before - other) + 20) / (Math.abs(x - other) + 20), other);
  });
  element.addEventListener("dblclick", gestures.reset);

  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) gestures.pan(-event.deltaX * unit);
    else gestures.zoom(Math.exp(event.deltaY * unit * ZOOM_PER_WHEEL_PIXEL), event.offsetX);
  };
  element.addEventListener("wheel", onWheel, { passive: false });

  element.addEventListener("keydown", (event) => {
    const width = element.clientWidth;
    const actions: Record<string, () => void> = {
      ArrowLeft: () => gestures.pan(KEY_PAN_SHARE * width),
      ArrowRight: () => gestures.pan(-KEY_PAN_SHARE * width),
      "+": () => gestures.zoom(1 / KEY_ZOOM, width / 2),
      "=": () => gestures.zoom(1 / KEY_ZOOM, width / 2),
      "-": () => gestures.zoom(KEY_ZOOM, width / 2),
      End: gestures.reset,
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
