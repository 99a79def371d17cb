// `onDebug` for any operation: all that runs inside the function reports to the listener.
export { withDebug } from "./adapters/debug.js";
