import { type ComponentChildren, render } from "preact";

const GAP = 14;
let element: HTMLElement | undefined;

/** Shows the page's one tooltip beside the pointer, or hides it when there is no content. */
export function showTooltip(event: MouseEvent, content: ComponentChildren): void {
  element ??= document.body.appendChild(Object.assign(document.createElement("div"), { className: "tooltip" }));
  element.hidden = !content;
  if (!content) return;
  render(content, element);
  const place = (pointer: number, size: number, room: number): number =>
    pointer + GAP + size < room ? pointer + GAP : Math.max(0, pointer - GAP - size);
  const left = place(event.clientX, element.offsetWidth, innerWidth);
  element.style.translate = `${left}px ${place(event.clientY, element.offsetHeight, innerHeight)}px`;
}

export function hideTooltip(): void {
  if (element) element.hidden = true;
}
