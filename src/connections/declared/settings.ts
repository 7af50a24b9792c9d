import { z } from "zod";
import { DOORS } from "../../caller.ts";
import { isConfined } from "./paths.ts";

/** What every host takes as a tool's name. */
export const identifier = z
  .string()
  .regex(/^[a-z][\w-]{0,63}$/i, "must be at most 64 letters, digits, _ or -, starting with a letter");

export const named = <Value extends z.ZodType>(key: z.ZodString, value: Value) =>
  z.record(key, value, {
    error: (issue) => (issue.code === "invalid_key" ? issue.issues[0]?.message : "must be an object, keyed by name"),
  });

export const description = z.string("is required, as text").trim().min(1, "must not be empty");

export const doors = z.array(z.enum(DOORS)).min(1, "must name a door").optional();

export const caseless = <Schema extends z.ZodType<unknown, string>>(schema: Schema) =>
  z.string().trim().toUpperCase().pipe(schema);

/** A path below `baseUrl`, or the same as a whole URL. It may end in a fixed query. */
export const endpointUnder = (baseUrl: string) =>
  z
    .string("is required, as text")
    .trim()
    .transform((given) => (given.startsWith(`${baseUrl}/`) ? given.slice(baseUrl.length) : given))
    .refine(
      (given) => /^\/(?!\/)[^#]*$/.test(given) && isConfined(given.replace(/\?.*/s, "")),
      "must be a path below the connection's url, starting with one slash and without dot segments",
    )
    .refine((given) => !/\?.*[{}]/s.test(given), "may have placeholders in its path only")
    .transform((given) => {
      const [path = "", ...query] = given.split("?");
      return { path, query: new URLSearchParams(query.join("?")) };
    });
