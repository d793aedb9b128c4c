export type { Catalog, Frame } from "../../../web/src/wire/catalog.ts";
export { FeedError } from "../../../web/src/wire/feed.ts";
export * from "../../../web/src/wire/types.ts";
export { connectDashboard, type Dashboard, type DashboardOptions } from "./dashboard.ts";
export { type CallOptions, SignalClient, type SignalClientOptions } from "./signal/client.ts";
export type * from "./signal/commands.ts";
export { SignalError, type SignalErrorCode } from "./signal/error.ts";
export type { KeyFiles } from "./signal/keys.ts";
