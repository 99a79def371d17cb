export * from "../views/mermaid.js";
