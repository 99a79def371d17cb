export const EXIT = { complete: 0, incomplete: 1, refused: 2, interrupted: 130 } as const;
