// Names come from users and clouds, so no view gives out anything that a terminal would act on.

/** Control characters, line separators, and the marks that reorder or hide text. The two joiners are spelling. */
const UNSAFE = /(?![\u200c-\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string) =>
  character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const plain = (text: string): string => text.replace(UNSAFE, escaped);

/** JSON leaves some of those characters as they are. Escaped, they read back the same. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).split("\n").map(plain).join("\n");

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
export type Paint = (style: Style, text: string) => string;

export const unpainted: Paint = (_style, text) => text;
