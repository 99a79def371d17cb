// Seeded properties. FUZZ_RUNS=100000 and FUZZ_SEED=7 look further than the suite has time to.
import { test } from "node:test";
import fc from "fast-check";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) };

/** The last argument checks one value of each arbitrary before it. */
export const always = (name, ...property) => test(name, () => fc.assert(fc.property(...property), RUNS));

/** Texts of a few pieces, so that two of them are often alike. */
export const textOf = (pieces, maxLength = 6, minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength, maxLength });
