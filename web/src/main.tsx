import { render } from "preact";
import { Empty } from "./widgets/card.tsx";

render(<Empty title="warpglass" />, document.body);
