// The mouse on anything that shows the time axis, as Perfetto has it.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { clamp, valueAt } from "../base/scale.ts";
import { pickedPlace, selection } from "../state/focus.ts";
import { cursor, pan, pause, view, zoom } from "../state/viewport.ts";
import { hideTooltip } from "../widgets/tooltip.tsx";

const LEAST_DRAG_PIXELS = 4;

/** `sides` gives how much of the element's left and right is not the time axis. */
export function useTimeGestures(
  sides: (element: Element) => readonly [number, number],
): JSX.HTMLAttributes<HTMLDivElement> {
  const press = useRef<{ x: number; time: number; pans: boolean; isDrag: boolean } | null>(null);

  function placeOf(event: MouseEvent): { share: number; width: number } {
    const element = event.currentTarget as HTMLElement;
    const [left, right] = sides(element);
    const width = element.clientWidth - left - right;
    return { share: (event.clientX - element.getBoundingClientRect().left - left) / width, width };
  }

  return {
    onPointerDown(event) {
      const { share } = placeOf(event);
      if (share < 0 || share > 1 || event.button > 1 || !(event.target instanceof HTMLCanvasElement)) return;
      const pans = event.shiftKey || event.button === 1 || event.pointerType === "touch";
      press.current = { x: event.clientX, time: valueAt(view.peek(), share), pans, isDrag: false };
    },
    onPointerMove(event) {
      const { share, width } = placeOf(event);
      const held = event.buttons === 0 ? null : press.current;
      if (held && !held.isDrag && Math.abs(event.clientX - held.x) >= LEAST_DRAG_PIXELS) {
        held.isDrag = true;
        // With the pointer captured, the release is no click on what lies under it.
        event.currentTarget.setPointerCapture(event.pointerId);
        hideTooltip();
        pause();
      }
      if (held?.isDrag && held.pans) {
        pan((held.x - event.clientX) / width);
        held.x = event.clientX;
      }
      const time = valueAt(view.peek(), clamp(share, 0, 1));
      if (held?.isDrag && !held.pans) {
        pickedPlace.value = null;
        selection.value = { from: Math.min(time, held.time), to: Math.max(time, held.time) };
      }
      cursor.value = share < 0 || share > 1 ? null : time;
    },
    onPointerUp() {
      press.current = null;
    },
    onPointerLeave() {
      cursor.value = null;
      hideTooltip();
    },
    onWheel(event) {
      const { share, width } = placeOf(event);
      const lines = event.deltaMode === WheelEvent.DOM_DELTA_LINE ? 20 : 1;
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      // A pinch comes as the wheel with Ctrl, in small steps.
      if (event.ctrlKey || event.metaKey) {
        zoom(Math.exp(clamp(event.deltaY * lines, -40, 40) / 100), valueAt(view.peek(), clamp(share, 0, 1)));
      } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
        pan((sideways * lines) / width);
      } else {
        return;
      }
      event.preventDefault();
    },
  };
}
