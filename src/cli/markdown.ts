export * from "../views/markdown.js";
