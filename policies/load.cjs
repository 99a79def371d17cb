// Pulumi's policy runner uses require(), and its own TypeScript support cannot load ES modules.
require("tsx/cjs");
require("./pack.ts");
