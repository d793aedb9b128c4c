import { render } from "preact";
import { loadFont } from "./base/font.ts";
import { App } from "./shell/app.tsx";
import { listenToKeys } from "./shell/keys.ts";
import { keepAddress } from "./state/address.ts";

keepAddress();
listenToKeys();
await loadFont();
render(<App />, document.body.appendChild(Object.assign(document.createElement("div"), { className: "app" })));
