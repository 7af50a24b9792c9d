import type { z } from "zod";

export type Json = Record<string, unknown>;
export type JsonSchema = z.core.JSONSchema.JSONSchema;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
