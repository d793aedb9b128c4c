import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Copyable } from "../parts/section.tsx";
import { fragment } from "../state/address.ts";
import { hello } from "../state/session.ts";
import { Facts } from "../widgets/card.tsx";

export const dialog = signal<"keys" | "share" | null>(null);

const KEYS = [
  ["W S", "Zoom in and out, around the pointer. Also Ctrl and the wheel, or a pinch"],
  ["A D", "Move earlier and later. Also Shift and a drag, or a sideways scroll"],
  ["Drag", "Select a range, for its report"],
  ["Click", "Pick a kernel, a call or an idle gap"],
  ["F", "Fit the view to what is picked or selected"],
  ["0", "Show the whole run"],
  ["Space", "Follow the present, or pause the view"],
  ["/", "Search. Enter goes to the next match, and Shift+Enter back"],
  ["Esc", "Clear the selection and the search"],
  ["1 to 7", "The views"],
  ["C T", "Control; light or dark"],
] as const;

// A ref is given before its element is in the document.
const showModal = (element: HTMLDialogElement | null): void => queueMicrotask(() => element?.showModal());

export function Dialogs(): JSX.Element | null {
  if (!dialog.value) return null;
  const close = (): void => {
    dialog.value = null;
  };
  const title = dialog.value === "keys" ? "Keys and mouse" : "Share this view";
  return (
    <dialog ref={showModal} aria-label={title} onClose={close}>
      <div class="stack">
        <div class="row">
          <h2 class="grow">{title}</h2>
          <button type="button" onClick={close}>
            Close
          </button>
        </div>
        {dialog.value === "keys" ? <Facts facts={KEYS} /> : <Share />}
      </div>
    </dialog>
  );
}

function Share(): JSX.Element {
  const address = new URL(location.href);
  address.searchParams.set("token", hello.value?.read_only_token ?? "");
  address.hash = fragment.peek();
  return (
    <>
      <p>Whoever has this address and can reach the server sees all that you see, and can control nothing.</p>
      <Copyable text={address.href} />
    </>
  );
}
