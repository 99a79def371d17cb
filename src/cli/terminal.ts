// Text for a terminal. Names come from users and clouds, so nothing is printed that a terminal would act on.
import { styleText } from "node:util";

/** Control characters, line separators, and the marks that reorder or hide text. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const plain = (text: string): string => text.replace(UNSAFE, escaped);

/** JSON leaves some of those characters as they are. Escaped, they read back the same. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).split("\n").map(plain).join("\n");

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
export type Paint = (style: Style, text: string) => string;

export function painterFor(stream: NodeJS.WriteStream): Paint {
  const colours = stream.isTTY && stream.hasColors();
  return (style, text) => (colours && text ? styleText(style, text, { validateStream: false }) : text);
}
