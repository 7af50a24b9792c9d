import { z } from "zod";
import { description, doors, endpointUnder } from "../shared/settings.ts";

export function settingsUnder(baseUrl: string, prefix: string) {
  const folder = endpointUnder(baseUrl).transform(({ path }) => path.replace(/\/+$/, ""));
  return z.strictObject({
    document: endpointUnder(baseUrl)
      .refine(({ path }) => !path.includes("{"), "must not have placeholders")
      .prefault("/openapi.json"),
    searches: z.array(z.string().trim().min(1)).default([]),
    under: folder.default(""),
    server: folder.optional(),
    description: description.optional(),
    prefix: z
      .string()
      .regex(/^([a-z][\w-]{0,45})?$/i, "must be at most 46 letters, digits, _ or -, starting with a letter")
      .prefault(prefix),
    doors,
  });
}

export type Settings = z.output<ReturnType<typeof settingsUnder>> & { baseUrl: string };
