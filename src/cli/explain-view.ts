export * from "../views/explain-view.js";
